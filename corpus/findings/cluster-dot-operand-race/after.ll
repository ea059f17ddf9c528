; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-p3:32:32-p4:32:32-p5:32:32-p6:32:32-p7:32:32-p101:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"

@global_smem = external addrspace(3) global [0 x i8], align 16

define ptx_kernel void @kernel(ptr addrspace(1) %0, ptr addrspace(1) %1, ptr addrspace(1) %2) #0 !dbg !4 {
  %4 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !11
  %5 = and i32 %4, 31, !dbg !11
  %6 = shl i32 %5, 0, !dbg !11
  %7 = or i32 0, %6, !dbg !11
  %8 = and i32 %7, 30, !dbg !11
  %9 = shl i32 %8, 1, !dbg !11
  %10 = or disjoint i32 0, %9, !dbg !11
  %11 = xor i32 0, %10, !dbg !11
  %12 = xor i32 %11, 0, !dbg !11
  %13 = xor i32 %12, 0, !dbg !11
  %14 = add i32 %13, 0, !dbg !11
  %15 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %14, !dbg !11
  store <1 x i32> splat (i32 -1073741824), ptr addrspace(3) %15, align 4, !dbg !11
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !12
  %16 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !12
  %17 = and i32 %16, 31, !dbg !12
  %18 = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank(), !dbg !12
  %19 = shl i32 %17, 0, !dbg !12
  %20 = or i32 0, %19, !dbg !12
  %21 = shl i32 %18, 5, !dbg !12
  %22 = or i32 %20, %21, !dbg !12
  %23 = and i32 %22, 15, !dbg !12
  %24 = shl i32 %23, 2, !dbg !12
  %25 = or disjoint i32 %24, 0, !dbg !12
  %26 = xor i32 0, %25, !dbg !12
  %27 = and i32 %22, 16, !dbg !12
  %28 = lshr i32 %27, 4, !dbg !12
  %29 = or disjoint i32 %28, 0, !dbg !12
  %30 = xor i32 0, %29, !dbg !12
  %31 = xor i32 %26, 0, !dbg !12
  %32 = xor i32 %31, 0, !dbg !12
  %33 = xor i32 %30, 0, !dbg !12
  %34 = add i32 %32, 0, !dbg !12
  %35 = add i32 %33, 0, !dbg !12
  %36 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %34, !dbg !12
  %37 = call ptr addrspace(7) @llvm.nvvm.mapa.shared.cluster(ptr addrspace(3) %36, i32 %35), !dbg !12
  %38 = load i32, ptr addrspace(7) %37, align 4, !dbg !12
  %39 = insertelement <1 x i32> undef, i32 %38, i32 0, !dbg !12
  %40 = extractelement <1 x i32> %39, i32 0, !dbg !12
  %41 = bitcast i32 %40 to float, !dbg !12
  %42 = insertelement <1 x float> undef, float %41, i32 0, !dbg !12
  %43 = extractelement <1 x float> %42, i32 0, !dbg !12
  %44 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !13
  %45 = and i32 %44, 31, !dbg !13
  %46 = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank(), !dbg !13
  %47 = shl i32 %45, 0, !dbg !13
  %48 = or i32 0, %47, !dbg !13
  %49 = shl i32 %46, 5, !dbg !13
  %50 = or i32 %48, %49, !dbg !13
  %51 = and i32 %50, 31, !dbg !13
  %52 = lshr i32 %51, 0, !dbg !13
  %53 = or disjoint i32 %52, 0, !dbg !13
  %54 = xor i32 0, %53, !dbg !13
  %55 = xor i32 %54, 0, !dbg !13
  %56 = add i32 %55, 0, !dbg !13
  %57 = getelementptr float, ptr addrspace(1) %0, i32 %56, !dbg !14
  %58 = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank(), !dbg !15
  %59 = and i32 %58, 1, !dbg !15
  %60 = icmp eq i32 %59, 0, !dbg !15
  %61 = insertelement <1 x float> undef, float %43, i32 0, !dbg !15
  %62 = bitcast <1 x float> %61 to i32, !dbg !15
  call void asm sideeffect "@$2 st.global.b32 [ $1 + 0 ], { $0 };", "r,l,b"(i32 %62, ptr addrspace(1) %57, i1 %60), !dbg !15
  call void @llvm.nvvm.barrier.cluster.arrive.aligned(), !dbg !16
  call void @llvm.nvvm.barrier.cluster.wait.aligned(), !dbg !16
  ret void, !dbg !16
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #1

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(7) @llvm.nvvm.mapa.shared.cluster(ptr addrspace(3) captures(none), i32) #1

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cluster.arrive.aligned() #2

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cluster.wait.aligned() #2

attributes #0 = { "nvvm.cluster_dim"="2" "nvvm.reqntid"="32" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent nocallback nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "kernel.ttgir", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
!4 = distinct !DISubprogram(name: "kernel", linkageName: "kernel", scope: !1, file: !1, line: 7, type: !5, scopeLine: 7, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !9, !9}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!11 = !DILocation(line: 9, column: 10, scope: !4)
!12 = !DILocation(line: 10, column: 10, scope: !4)
!13 = !DILocation(line: 12, column: 10, scope: !4)
!14 = !DILocation(line: 14, column: 10, scope: !4)
!15 = !DILocation(line: 15, column: 5, scope: !4)
!16 = !DILocation(line: 16, column: 5, scope: !4)
