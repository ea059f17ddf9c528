; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-p3:32:32-p4:32:32-p5:32:32-p6:32:32-p7:32:32-p101:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"

@global_smem = external addrspace(3) global [0 x i8], align 16

define ptx_kernel void @kernel(ptr addrspace(1) %0, i32 %1, i32 %2, ptr addrspace(1) %3, i32 %4, ptr addrspace(1) %5, ptr addrspace(1) %6) #0 !dbg !4 {
  %8 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !12
  %9 = and i32 %8, 31, !dbg !12
  %10 = shl i32 %9, 0, !dbg !12
  %11 = or i32 0, %10, !dbg !12
  %12 = and i32 %11, 31, !dbg !12
  %13 = lshr i32 %12, 0, !dbg !12
  %14 = or disjoint i32 %13, 0, !dbg !12
  %15 = xor i32 0, %14, !dbg !12
  %16 = xor i32 %15, 0, !dbg !12
  %17 = add i32 %16, 0, !dbg !12
  %18 = icmp sle i32 %17, 30, !dbg !13
  %19 = getelementptr float, ptr addrspace(1) %0, i32 %17, !dbg !14
  %20 = icmp slt i32 %1, %2, !dbg !15
  %21 = and i1 %20, %18, !dbg !15
  %22 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !16
  %23 = and i32 %22, 31, !dbg !16
  %24 = shl i32 %23, 0, !dbg !16
  %25 = or i32 0, %24, !dbg !16
  %26 = and i32 %25, 31, !dbg !16
  %27 = shl i32 %26, 2, !dbg !16
  %28 = or disjoint i32 %27, 0, !dbg !16
  %29 = xor i32 0, %28, !dbg !16
  %30 = xor i32 %29, 0, !dbg !16
  %31 = xor i32 %30, 0, !dbg !16
  %32 = add i32 %31, 0, !dbg !16
  %33 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %32, !dbg !16
  %34 = select i1 %21, i32 4, i32 0, !dbg !16
  call void asm sideeffect "cp.async.ca.shared.global [ $0 + 0 ], [ $1 + 0 ], 0x4, $2;", "r,l,r"(ptr addrspace(3) %33, ptr addrspace(1) %3, i32 %34), !dbg !16
  call void @llvm.nvvm.cp.async.commit.group(), !dbg !16
  %35 = add i32 %1, %4, !dbg !15
  %36 = icmp slt i32 %35, %2, !dbg !15
  %37 = and i1 %36, %18, !dbg !15
  %38 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !16
  %39 = and i32 %38, 31, !dbg !16
  %40 = shl i32 %39, 0, !dbg !16
  %41 = or i32 0, %40, !dbg !16
  %42 = and i32 %41, 31, !dbg !16
  %43 = shl i32 %42, 2, !dbg !16
  %44 = or disjoint i32 %43, 0, !dbg !16
  %45 = xor i32 0, %44, !dbg !16
  %46 = xor i32 %45, 0, !dbg !16
  %47 = xor i32 %46, 0, !dbg !16
  %48 = add i32 %47, 0, !dbg !16
  %49 = getelementptr inbounds i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i64 128), i32 %48, !dbg !16
  %50 = select i1 %37, i32 4, i32 0, !dbg !16
  call void asm sideeffect "cp.async.ca.shared.global [ $0 + 0 ], [ $1 + 0 ], 0x4, $2;", "r,l,r"(ptr addrspace(3) %49, ptr addrspace(1) %3, i32 %50), !dbg !16
  call void @llvm.nvvm.cp.async.commit.group(), !dbg !16
  br label %51, !dbg !15

51:                                               ; preds = %56, %7
  %52 = phi i32 [ %101, %56 ], [ %1, %7 ], !dbg !17
  %53 = phi i32 [ %84, %56 ], [ 1, %7 ], !dbg !18
  %54 = phi i32 [ %62, %56 ], [ -1, %7 ], !dbg !19
  %55 = icmp slt i32 %52, %2, !dbg !15
  br i1 %55, label %56, label %102, !dbg !15

56:                                               ; preds = %51
  %57 = mul i32 %4, 2, !dbg !15
  %58 = sub i32 %2, %57, !dbg !15
  %59 = icmp slt i32 %52, %58, !dbg !15
  %60 = add i32 %54, 1, !dbg !15
  %61 = icmp sge i32 %60, 2, !dbg !15
  %62 = select i1 %61, i32 0, i32 %60, !dbg !15
  call void @llvm.nvvm.cp.async.wait.group(i32 1), !dbg !16
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !16
  %63 = mul i32 %62, 32, !dbg !16
  %64 = getelementptr float, ptr addrspace(3) @global_smem, i32 %63, !dbg !16
  %65 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !16
  %66 = and i32 %65, 31, !dbg !16
  %67 = shl i32 %66, 0, !dbg !16
  %68 = or i32 0, %67, !dbg !16
  %69 = and i32 %68, 7, !dbg !16
  %70 = shl i32 %69, 4, !dbg !16
  %71 = or disjoint i32 %70, 0, !dbg !16
  %72 = xor i32 0, %71, !dbg !16
  %73 = xor i32 %72, 0, !dbg !16
  %74 = xor i32 %73, 0, !dbg !16
  %75 = add i32 %74, 0, !dbg !16
  %76 = getelementptr inbounds i8, ptr addrspace(3) %64, i32 %75, !dbg !16
  %77 = call i32 @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x1.b16.p3(ptr addrspace(3) %76), !dbg !16
  %78 = bitcast i32 %77 to <1 x float>, !dbg !16
  %79 = extractelement <1 x float> %78, i32 0, !dbg !16
  %80 = insertelement <1 x float> undef, float %79, i32 0, !dbg !20
  %81 = bitcast <1 x float> %80 to i32, !dbg !20
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %81, ptr addrspace(1) %19), !dbg !20
  %82 = add i32 %53, 1, !dbg !15
  %83 = icmp sge i32 %82, 2, !dbg !15
  %84 = select i1 %83, i32 0, i32 %82, !dbg !15
  %85 = mul i32 %84, 32, !dbg !16
  %86 = getelementptr float, ptr addrspace(3) @global_smem, i32 %85, !dbg !16
  %87 = and i1 %59, %18, !dbg !15
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !16
  %88 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !16
  %89 = and i32 %88, 31, !dbg !16
  %90 = shl i32 %89, 0, !dbg !16
  %91 = or i32 0, %90, !dbg !16
  %92 = and i32 %91, 31, !dbg !16
  %93 = shl i32 %92, 2, !dbg !16
  %94 = or disjoint i32 %93, 0, !dbg !16
  %95 = xor i32 0, %94, !dbg !16
  %96 = xor i32 %95, 0, !dbg !16
  %97 = xor i32 %96, 0, !dbg !16
  %98 = add i32 %97, 0, !dbg !16
  %99 = getelementptr inbounds i8, ptr addrspace(3) %86, i32 %98, !dbg !16
  %100 = select i1 %87, i32 4, i32 0, !dbg !16
  call void asm sideeffect "cp.async.ca.shared.global [ $0 + 0 ], [ $1 + 0 ], 0x4, $2;", "r,l,r"(ptr addrspace(3) %99, ptr addrspace(1) %3, i32 %100), !dbg !16
  call void @llvm.nvvm.cp.async.commit.group(), !dbg !16
  %101 = add i32 %52, %4, !dbg !15
  br label %51, !dbg !15

102:                                              ; preds = %51
  call void @llvm.nvvm.cp.async.wait.group(i32 0), !dbg !15
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !15
  ret void, !dbg !21
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #1

; Function Attrs: nounwind
declare void @llvm.nvvm.cp.async.commit.group() #2

; Function Attrs: nounwind
declare void @llvm.nvvm.cp.async.wait.group(i32 immarg) #2

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) #3

; Function Attrs: convergent nocallback nounwind memory(argmem: read)
declare i32 @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x1.b16.p3(ptr addrspace(3) readonly captures(none)) #4

attributes #0 = { "nvvm.reqntid"="32" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nounwind }
attributes #3 = { convergent nocallback nounwind }
attributes #4 = { convergent nocallback nounwind memory(argmem: read) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "kernel.source", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
!4 = distinct !DISubprogram(name: "kernel", linkageName: "kernel", scope: !1, file: !1, line: 2, type: !5, scopeLine: 2, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !9, !9, !7, !9, !10, !10}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !11, size: 64, dwarfAddressSpace: 1)
!11 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!12 = !DILocation(line: 3, column: 10, scope: !4)
!13 = !DILocation(line: 6, column: 12, scope: !4)
!14 = !DILocation(line: 11, column: 12, scope: !4)
!15 = !DILocation(line: 4, column: 5, scope: !4)
!16 = !DILocation(line: 9, column: 12, scope: !4)
!17 = !DILocation(line: 36, column: 21, scope: !4)
!18 = !DILocation(line: 36, column: 65, scope: !4)
!19 = !DILocation(line: 36, column: 82, scope: !4)
!20 = !DILocation(line: 12, column: 7, scope: !4)
!21 = !DILocation(line: 14, column: 5, scope: !4)
