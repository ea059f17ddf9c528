; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-p3:32:32-p4:32:32-p5:32:32-p6:32:32-p7:32:32-p101:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"

@global_smem = external addrspace(3) global [0 x i8], align 16

define ptx_kernel void @kernel(ptr addrspace(1) %0, ptr addrspace(1) %1, ptr addrspace(1) %2, ptr addrspace(1) %3) #0 !dbg !4 {
  %5 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !11
  %6 = and i32 %5, 31, !dbg !11
  %7 = shl i32 %6, 0, !dbg !11
  %8 = or i32 0, %7, !dbg !11
  %9 = and i32 %8, 31, !dbg !11
  %10 = lshr i32 %9, 0, !dbg !11
  %11 = or disjoint i32 %10, 0, !dbg !11
  %12 = xor i32 0, %11, !dbg !11
  %13 = xor i32 %12, 0, !dbg !11
  %14 = xor i32 %12, 32, !dbg !11
  %15 = add i32 %13, 0, !dbg !11
  %16 = add i32 %14, 0, !dbg !11
  %17 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !12
  %18 = and i32 %17, 31, !dbg !12
  %19 = and i32 %18, 1, !dbg !12
  %20 = icmp eq i32 %19, 0, !dbg !12
  %21 = select i1 %20, i32 %15, i32 %16, !dbg !12
  %22 = select i1 %20, i32 %16, i32 %15, !dbg !12
  %23 = shl i32 %18, 0, !dbg !12
  %24 = or i32 0, %23, !dbg !12
  %25 = and i32 %24, 15, !dbg !12
  %26 = shl i32 %25, 1, !dbg !12
  %27 = and i32 %24, 16, !dbg !12
  %28 = lshr i32 %27, 4, !dbg !12
  %29 = or disjoint i32 %26, %28, !dbg !12
  %30 = or disjoint i32 %29, 0, !dbg !12
  %31 = xor i32 0, %30, !dbg !12
  %32 = xor i32 %31, 0, !dbg !12
  %33 = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %21, i32 %32, i32 31), !dbg !12
  %34 = xor i32 %31, 1, !dbg !12
  %35 = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %22, i32 %34, i32 31), !dbg !12
  %36 = and i32 %18, 16, !dbg !12
  %37 = icmp eq i32 %36, 0, !dbg !12
  %38 = select i1 %37, i32 %33, i32 %35, !dbg !12
  %39 = add i32 %38, -256, !dbg !13
  %40 = srem i32 %39, 40, !dbg !14
  %41 = getelementptr float, ptr addrspace(1) %1, i32 48, !dbg !15
  %42 = getelementptr float, ptr addrspace(1) %41, i32 %40, !dbg !16
  %43 = call { i32, i32 } asm sideeffect "mov.u32 $0, 0x0;\0A\09mov.u32 $1, 0x0;\0A\09ld.global.v2.b32 { $0, $1 }, [ $2 + 0 ];", "=r,=r,l"(ptr addrspace(1) %42), !dbg !17
  %44 = extractvalue { i32, i32 } %43, 0, !dbg !17
  %45 = bitcast i32 %44 to <1 x float>, !dbg !17
  %46 = extractvalue { i32, i32 } %43, 1, !dbg !17
  %47 = bitcast i32 %46 to <1 x float>, !dbg !17
  %48 = extractelement <1 x float> %45, i32 0, !dbg !17
  %49 = extractelement <1 x float> %47, i32 0, !dbg !17
  %50 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !18
  %51 = and i32 %50, 31, !dbg !18
  %52 = and i32 %51, 16, !dbg !18
  %53 = icmp eq i32 %52, 0, !dbg !18
  %54 = select i1 %53, float %48, float %49, !dbg !18
  %55 = select i1 %53, float %49, float %48, !dbg !18
  %56 = shl i32 %51, 0, !dbg !18
  %57 = or i32 0, %56, !dbg !18
  %58 = and i32 %57, 30, !dbg !18
  %59 = lshr i32 %58, 1, !dbg !18
  %60 = and i32 %57, 1, !dbg !18
  %61 = shl i32 %60, 4, !dbg !18
  %62 = or disjoint i32 %59, %61, !dbg !18
  %63 = or disjoint i32 %62, 0, !dbg !18
  %64 = xor i32 0, %63, !dbg !18
  %65 = xor i32 %64, 0, !dbg !18
  %66 = bitcast float %54 to i32, !dbg !18
  %67 = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %66, i32 %65, i32 31), !dbg !18
  %68 = bitcast i32 %67 to float, !dbg !18
  %69 = xor i32 %64, 16, !dbg !18
  %70 = bitcast float %55 to i32, !dbg !18
  %71 = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 %70, i32 %69, i32 31), !dbg !18
  %72 = bitcast i32 %71 to float, !dbg !18
  %73 = and i32 %51, 1, !dbg !18
  %74 = icmp eq i32 %73, 0, !dbg !18
  %75 = select i1 %74, float %68, float %72, !dbg !18
  %76 = select i1 %74, float %72, float %68, !dbg !18
  %77 = getelementptr float, ptr addrspace(1) %0, i32 %15, !dbg !19
  %78 = getelementptr float, ptr addrspace(1) %0, i32 %16, !dbg !19
  %79 = insertelement <1 x float> undef, float %75, i32 0, !dbg !20
  %80 = bitcast <1 x float> %79 to i32, !dbg !20
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %80, ptr addrspace(1) %77), !dbg !20
  %81 = insertelement <1 x float> undef, float %76, i32 0, !dbg !20
  %82 = bitcast <1 x float> %81 to i32, !dbg !20
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %82, ptr addrspace(1) %78), !dbg !20
  ret void, !dbg !21
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #1

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.shfl.sync.idx.i32(i32, i32, i32, i32) #2

attributes #0 = { "nvvm.reqntid"="32" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent nocallback nounwind memory(inaccessiblemem: readwrite) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "kernel.ttgir", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
!4 = distinct !DISubprogram(name: "kernel", linkageName: "kernel", scope: !1, file: !1, line: 5, type: !5, scopeLine: 5, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !7, !9, !9}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!11 = !DILocation(line: 9, column: 10, scope: !4)
!12 = !DILocation(line: 11, column: 10, scope: !4)
!13 = !DILocation(line: 12, column: 10, scope: !4)
!14 = !DILocation(line: 13, column: 10, scope: !4)
!15 = !DILocation(line: 14, column: 10, scope: !4)
!16 = !DILocation(line: 16, column: 10, scope: !4)
!17 = !DILocation(line: 17, column: 10, scope: !4)
!18 = !DILocation(line: 18, column: 10, scope: !4)
!19 = !DILocation(line: 21, column: 11, scope: !4)
!20 = !DILocation(line: 22, column: 5, scope: !4)
!21 = !DILocation(line: 23, column: 5, scope: !4)
