; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external addrspace(3) global [0 x i8], align 16
@__oclc_ISA_version = linkonce_odr protected local_unnamed_addr addrspace(4) constant i32 9402, align 4
@__oclc_ABI_version = linkonce_odr protected local_unnamed_addr addrspace(4) constant i32 500, align 4
@__oclc_finite_only_opt = linkonce_odr protected local_unnamed_addr addrspace(4) constant i8 0, align 1
@__oclc_correctly_rounded_sqrt32 = linkonce_odr protected local_unnamed_addr addrspace(4) constant i8 1, align 1
@__oclc_unsafe_math_opt = linkonce_odr protected local_unnamed_addr addrspace(4) constant i8 0, align 1
@__oclc_wavefrontsize64 = linkonce_odr protected local_unnamed_addr addrspace(4) constant i8 1, align 1

define amdgpu_kernel void @kernel(ptr addrspace(1) inreg %0, ptr addrspace(1) inreg %1, ptr addrspace(1) inreg %2, ptr addrspace(1) inreg %3) #0 !dbg !4 {
  %5 = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !11
  %6 = and i32 %5, 63, !dbg !11
  %7 = shl i32 %6, 0, !dbg !11
  %8 = or i32 0, %7, !dbg !11
  %9 = and i32 %8, 63, !dbg !11
  %10 = lshr i32 %9, 0, !dbg !11
  %11 = or disjoint i32 %10, 0, !dbg !11
  %12 = xor i32 0, %11, !dbg !11
  %13 = xor i32 %12, 0, !dbg !11
  %14 = xor i32 %12, 64, !dbg !11
  %15 = xor i32 %12, 128, !dbg !11
  %16 = xor i32 %12, 192, !dbg !11
  %17 = add i32 %13, 0, !dbg !11
  %18 = add i32 %14, 0, !dbg !11
  %19 = add i32 %15, 0, !dbg !11
  %20 = add i32 %16, 0, !dbg !11
  %21 = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !12
  %22 = and i32 %21, 63, !dbg !12
  %23 = and i32 %22, 1, !dbg !12
  %24 = icmp eq i32 %23, 0, !dbg !12
  %25 = select i1 %24, i32 %17, i32 %17, !dbg !12
  %26 = select i1 %24, i32 %17, i32 %17, !dbg !12
  %27 = select i1 %24, i32 %18, i32 %18, !dbg !12
  %28 = select i1 %24, i32 %18, i32 %18, !dbg !12
  %29 = select i1 %24, i32 %19, i32 %19, !dbg !12
  %30 = select i1 %24, i32 %19, i32 %19, !dbg !12
  %31 = select i1 %24, i32 %20, i32 %20, !dbg !12
  %32 = select i1 %24, i32 %20, i32 %20, !dbg !12
  %33 = shl i32 %22, 0, !dbg !12
  %34 = or i32 0, %33, !dbg !12
  %35 = and i32 %34, 31, !dbg !12
  %36 = shl i32 %35, 1, !dbg !12
  %37 = and i32 %34, 32, !dbg !12
  %38 = lshr i32 %37, 5, !dbg !12
  %39 = or disjoint i32 %36, %38, !dbg !12
  %40 = or disjoint i32 %39, 0, !dbg !12
  %41 = xor i32 0, %40, !dbg !12
  %42 = xor i32 %41, 0, !dbg !12
  %43 = shl i32 %42, 2, !dbg !12
  %44 = call i32 @llvm.amdgcn.ds.bpermute(i32 %43, i32 %25), !dbg !12
  %45 = xor i32 %41, 1, !dbg !12
  %46 = shl i32 %45, 2, !dbg !12
  %47 = call i32 @llvm.amdgcn.ds.bpermute(i32 %46, i32 %26), !dbg !12
  %48 = xor i32 %41, 0, !dbg !12
  %49 = shl i32 %48, 2, !dbg !12
  %50 = call i32 @llvm.amdgcn.ds.bpermute(i32 %49, i32 %27), !dbg !12
  %51 = xor i32 %41, 1, !dbg !12
  %52 = shl i32 %51, 2, !dbg !12
  %53 = call i32 @llvm.amdgcn.ds.bpermute(i32 %52, i32 %28), !dbg !12
  %54 = xor i32 %41, 0, !dbg !12
  %55 = shl i32 %54, 2, !dbg !12
  %56 = call i32 @llvm.amdgcn.ds.bpermute(i32 %55, i32 %29), !dbg !12
  %57 = xor i32 %41, 1, !dbg !12
  %58 = shl i32 %57, 2, !dbg !12
  %59 = call i32 @llvm.amdgcn.ds.bpermute(i32 %58, i32 %30), !dbg !12
  %60 = xor i32 %41, 0, !dbg !12
  %61 = shl i32 %60, 2, !dbg !12
  %62 = call i32 @llvm.amdgcn.ds.bpermute(i32 %61, i32 %31), !dbg !12
  %63 = xor i32 %41, 1, !dbg !12
  %64 = shl i32 %63, 2, !dbg !12
  %65 = call i32 @llvm.amdgcn.ds.bpermute(i32 %64, i32 %32), !dbg !12
  %66 = and i32 %22, 32, !dbg !12
  %67 = icmp eq i32 %66, 0, !dbg !12
  %68 = select i1 %67, i32 %44, i32 %47, !dbg !12
  %69 = select i1 %67, i32 %50, i32 %53, !dbg !12
  %70 = select i1 %67, i32 %56, i32 %59, !dbg !12
  %71 = select i1 %67, i32 %62, i32 %65, !dbg !12
  %72 = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !13
  %73 = mul i32 %68, 4, !dbg !13
  %74 = select i1 true, i32 %73, i32 -2147483648, !dbg !13
  %75 = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %72, i32 %74, i32 0, i32 0), !dbg !13
  %76 = extractelement <2 x i32> %75, i32 0, !dbg !13
  %77 = extractelement <2 x i32> %75, i32 1, !dbg !13
  %78 = mul i32 %69, 4, !dbg !13
  %79 = select i1 true, i32 %78, i32 -2147483648, !dbg !13
  %80 = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %72, i32 %79, i32 0, i32 0), !dbg !13
  %81 = extractelement <2 x i32> %80, i32 0, !dbg !13
  %82 = extractelement <2 x i32> %80, i32 1, !dbg !13
  %83 = mul i32 %70, 4, !dbg !13
  %84 = select i1 true, i32 %83, i32 -2147483648, !dbg !13
  %85 = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %72, i32 %84, i32 0, i32 0), !dbg !13
  %86 = extractelement <2 x i32> %85, i32 0, !dbg !13
  %87 = extractelement <2 x i32> %85, i32 1, !dbg !13
  %88 = mul i32 %71, 4, !dbg !13
  %89 = select i1 true, i32 %88, i32 -2147483648, !dbg !13
  %90 = call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %72, i32 %89, i32 0, i32 0), !dbg !13
  %91 = extractelement <2 x i32> %90, i32 0, !dbg !13
  %92 = extractelement <2 x i32> %90, i32 1, !dbg !13
  %93 = add i32 %76, %77, !dbg !14
  %94 = add i32 %81, %82, !dbg !14
  %95 = add i32 %86, %87, !dbg !14
  %96 = add i32 %91, %92, !dbg !14
  %97 = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !15
  %98 = and i32 %97, 63, !dbg !15
  %99 = urem i32 %98, 64, !dbg !15
  %100 = xor i32 %99, 16, !dbg !15
  %101 = shl i32 %100, 2, !dbg !15
  %102 = call i32 @llvm.amdgcn.ds.bpermute(i32 %101, i32 %93), !dbg !15
  %103 = add i32 %93, %102, !dbg !14
  %104 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %103, i32 %103, i32 296, i32 15, i32 15, i1 true), !dbg !15
  %105 = add i32 %103, %104, !dbg !14
  %106 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %105, i32 %105, i32 321, i32 15, i32 15, i1 true), !dbg !15
  %107 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %106, i32 %106, i32 27, i32 15, i32 15, i1 true), !dbg !15
  %108 = add i32 %105, %107, !dbg !14
  %109 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %108, i32 %108, i32 78, i32 15, i32 15, i1 true), !dbg !15
  %110 = add i32 %108, %109, !dbg !14
  %111 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %110, i32 %110, i32 177, i32 15, i32 15, i1 true), !dbg !15
  %112 = add i32 %110, %111, !dbg !14
  %113 = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !15
  %114 = and i32 %113, 63, !dbg !15
  %115 = urem i32 %114, 64, !dbg !15
  %116 = xor i32 %115, 16, !dbg !15
  %117 = shl i32 %116, 2, !dbg !15
  %118 = call i32 @llvm.amdgcn.ds.bpermute(i32 %117, i32 %94), !dbg !15
  %119 = add i32 %94, %118, !dbg !14
  %120 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %119, i32 %119, i32 296, i32 15, i32 15, i1 true), !dbg !15
  %121 = add i32 %119, %120, !dbg !14
  %122 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %121, i32 %121, i32 321, i32 15, i32 15, i1 true), !dbg !15
  %123 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %122, i32 %122, i32 27, i32 15, i32 15, i1 true), !dbg !15
  %124 = add i32 %121, %123, !dbg !14
  %125 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %124, i32 %124, i32 78, i32 15, i32 15, i1 true), !dbg !15
  %126 = add i32 %124, %125, !dbg !14
  %127 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %126, i32 %126, i32 177, i32 15, i32 15, i1 true), !dbg !15
  %128 = add i32 %126, %127, !dbg !14
  %129 = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !15
  %130 = and i32 %129, 63, !dbg !15
  %131 = urem i32 %130, 64, !dbg !15
  %132 = xor i32 %131, 16, !dbg !15
  %133 = shl i32 %132, 2, !dbg !15
  %134 = call i32 @llvm.amdgcn.ds.bpermute(i32 %133, i32 %95), !dbg !15
  %135 = add i32 %95, %134, !dbg !14
  %136 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %135, i32 %135, i32 296, i32 15, i32 15, i1 true), !dbg !15
  %137 = add i32 %135, %136, !dbg !14
  %138 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %137, i32 %137, i32 321, i32 15, i32 15, i1 true), !dbg !15
  %139 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %138, i32 %138, i32 27, i32 15, i32 15, i1 true), !dbg !15
  %140 = add i32 %137, %139, !dbg !14
  %141 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %140, i32 %140, i32 78, i32 15, i32 15, i1 true), !dbg !15
  %142 = add i32 %140, %141, !dbg !14
  %143 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %142, i32 %142, i32 177, i32 15, i32 15, i1 true), !dbg !15
  %144 = add i32 %142, %143, !dbg !14
  %145 = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !15
  %146 = and i32 %145, 63, !dbg !15
  %147 = urem i32 %146, 64, !dbg !15
  %148 = xor i32 %147, 16, !dbg !15
  %149 = shl i32 %148, 2, !dbg !15
  %150 = call i32 @llvm.amdgcn.ds.bpermute(i32 %149, i32 %96), !dbg !15
  %151 = add i32 %96, %150, !dbg !14
  %152 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %151, i32 %151, i32 296, i32 15, i32 15, i1 true), !dbg !15
  %153 = add i32 %151, %152, !dbg !14
  %154 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %153, i32 %153, i32 321, i32 15, i32 15, i1 true), !dbg !15
  %155 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %154, i32 %154, i32 27, i32 15, i32 15, i1 true), !dbg !15
  %156 = add i32 %153, %155, !dbg !14
  %157 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %156, i32 %156, i32 78, i32 15, i32 15, i1 true), !dbg !15
  %158 = add i32 %156, %157, !dbg !14
  %159 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %158, i32 %158, i32 177, i32 15, i32 15, i1 true), !dbg !15
  %160 = add i32 %158, %159, !dbg !14
  %161 = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !16
  %162 = and i32 %161, 63, !dbg !16
  %163 = insertelement <4 x i32> undef, i32 %112, i32 0, !dbg !16
  %164 = insertelement <4 x i32> %163, i32 %128, i32 1, !dbg !16
  %165 = insertelement <4 x i32> %164, i32 %144, i32 2, !dbg !16
  %166 = insertelement <4 x i32> %165, i32 %160, i32 3, !dbg !16
  store <4 x i32> %166, ptr addrspace(3) @global_smem, align 16, !dbg !16
  fence syncscope("wavefront") release, !dbg !16, !mmra !17
  call void @llvm.amdgcn.wave.barrier(), !dbg !16
  fence syncscope("wavefront") acquire, !dbg !16, !mmra !17
  %167 = shl i32 %162, 0, !dbg !16
  %168 = or i32 0, %167, !dbg !16
  %169 = and i32 %168, 3, !dbg !16
  %170 = shl i32 %169, 2, !dbg !16
  %171 = or disjoint i32 %170, 0, !dbg !16
  %172 = xor i32 0, %171, !dbg !16
  %173 = xor i32 %172, 0, !dbg !16
  %174 = xor i32 %173, 0, !dbg !16
  %175 = add i32 %174, 0, !dbg !16
  %176 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %175, !dbg !16
  %177 = load <1 x i32>, ptr addrspace(3) %176, align 4, !dbg !16
  %178 = extractelement <1 x i32> %177, i32 0, !dbg !16
  fence syncscope("workgroup") release, !dbg !18, !mmra !17
  call void @llvm.amdgcn.s.barrier(), !dbg !18
  fence syncscope("workgroup") acquire, !dbg !18, !mmra !17
  %179 = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !18
  %180 = and i32 %179, 63, !dbg !18
  %181 = and i32 %180, 60, !dbg !18
  %182 = icmp eq i32 %181, 0, !dbg !18
  %183 = zext i1 %182 to i32, !dbg !18
  %184 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %183, i32 273, i32 15, i32 15, i1 false), !dbg !18
  %185 = add i32 %183, %184, !dbg !18
  %186 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %183, i32 274, i32 15, i32 15, i1 false), !dbg !18
  %187 = add i32 %185, %186, !dbg !18
  %188 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %183, i32 275, i32 15, i32 15, i1 false), !dbg !18
  %189 = add i32 %187, %188, !dbg !18
  %190 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %189, i32 276, i32 15, i32 14, i1 true), !dbg !18
  %191 = add i32 %189, %190, !dbg !18
  %192 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %191, i32 280, i32 15, i32 12, i1 true), !dbg !18
  %193 = add i32 %191, %192, !dbg !18
  %194 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %193, i32 322, i32 10, i32 15, i1 true), !dbg !18
  %195 = add i32 %193, %194, !dbg !18
  %196 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %195, i32 323, i32 12, i32 15, i1 true), !dbg !18
  %197 = add i32 %195, %196, !dbg !18
  %198 = mul i32 %197, %183, !dbg !18
  %199 = icmp eq i32 %198, 0, !dbg !18
  %200 = select i1 %199, i32 64, i32 %198, !dbg !18
  %201 = sub i32 %200, 1, !dbg !18
  %202 = mul i32 %201, 4, !dbg !18
  %203 = bitcast i32 %178 to <1 x i32>, !dbg !18
  %204 = extractelement <1 x i32> %203, i32 0, !dbg !18
  %205 = call i32 @llvm.amdgcn.ds.permute(i32 %202, i32 %204), !dbg !18
  %206 = insertelement <1 x i32> undef, i32 %205, i32 0, !dbg !18
  %207 = bitcast <1 x i32> %206 to i32, !dbg !18
  %208 = ptrtoint ptr addrspace(1) %1 to i64, !dbg !18
  %209 = bitcast i64 %208 to <2 x i32>, !dbg !18
  %210 = extractelement <2 x i32> %209, i32 0, !dbg !18
  %211 = call i32 @llvm.amdgcn.ds.permute(i32 %202, i32 %210), !dbg !18
  %212 = insertelement <2 x i32> undef, i32 %211, i32 0, !dbg !18
  %213 = extractelement <2 x i32> %209, i32 1, !dbg !18
  %214 = call i32 @llvm.amdgcn.ds.permute(i32 %202, i32 %213), !dbg !18
  %215 = insertelement <2 x i32> %212, i32 %214, i32 1, !dbg !18
  %216 = bitcast <2 x i32> %215 to i64, !dbg !18
  %217 = inttoptr i64 %216 to ptr addrspace(1), !dbg !18
  %218 = call i64 @llvm.amdgcn.ballot.i64(i1 %182), !dbg !18
  %219 = lshr i64 %218, 1, !dbg !18
  %220 = and i64 6148914691236517205, %219, !dbg !18
  %221 = sub i64 %218, %220, !dbg !18
  %222 = and i64 %221, 3689348814741910323, !dbg !18
  %223 = lshr i64 %221, 2, !dbg !18
  %224 = and i64 %223, 3689348814741910323, !dbg !18
  %225 = add i64 %222, %224, !dbg !18
  %226 = lshr i64 %225, 4, !dbg !18
  %227 = add i64 %225, %226, !dbg !18
  %228 = and i64 %227, 1085102592571150095, !dbg !18
  %229 = mul i64 %228, 72340172838076673, !dbg !18
  %230 = lshr i64 %229, 56, !dbg !18
  %231 = trunc i64 %230 to i32, !dbg !18
  %232 = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !18
  %233 = and i32 %232, 63, !dbg !18
  %234 = urem i32 %233, 64, !dbg !18
  %235 = icmp ult i32 %234, %231, !dbg !18
  br i1 %235, label %236, label %393, !dbg !18

236:                                              ; preds = %4
  %237 = ptrtoint ptr addrspace(1) %217 to i64, !dbg !18
  %238 = bitcast i64 %237 to <2 x i32>, !dbg !18
  %239 = extractelement <2 x i32> %238, i32 0, !dbg !18
  %240 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %239, i32 304, i32 15, i32 15, i1 false), !dbg !18
  %241 = insertelement <2 x i32> undef, i32 %240, i32 0, !dbg !18
  %242 = extractelement <2 x i32> %238, i32 1, !dbg !18
  %243 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %242, i32 304, i32 15, i32 15, i1 false), !dbg !18
  %244 = insertelement <2 x i32> %241, i32 %243, i32 1, !dbg !18
  %245 = bitcast <2 x i32> %244 to i64, !dbg !18
  %246 = add i64 %237, 4, !dbg !18
  %247 = icmp eq i64 %245, %246, !dbg !18
  %248 = call i64 @llvm.amdgcn.ballot.i64(i1 %247), !dbg !18
  %249 = lshr i64 %248, 1, !dbg !18
  %250 = and i64 6148914691236517205, %249, !dbg !18
  %251 = sub i64 %248, %250, !dbg !18
  %252 = and i64 %251, 3689348814741910323, !dbg !18
  %253 = lshr i64 %251, 2, !dbg !18
  %254 = and i64 %253, 3689348814741910323, !dbg !18
  %255 = add i64 %252, %254, !dbg !18
  %256 = lshr i64 %255, 4, !dbg !18
  %257 = add i64 %255, %256, !dbg !18
  %258 = and i64 %257, 1085102592571150095, !dbg !18
  %259 = mul i64 %258, 72340172838076673, !dbg !18
  %260 = lshr i64 %259, 56, !dbg !18
  %261 = trunc i64 %260 to i32, !dbg !18
  %262 = icmp ult i32 %261, 32, !dbg !18
  br i1 %262, label %263, label %388, !dbg !18

263:                                              ; preds = %236
  br label %264, !dbg !18

264:                                              ; preds = %264, %263
  %265 = phi i32 [ %294, %264 ], [ 0, %263 ], !dbg !18
  %266 = bitcast i64 %237 to <2 x i32>, !dbg !18
  %267 = extractelement <2 x i32> %266, i32 0, !dbg !18
  %268 = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %267), !dbg !18
  %269 = insertelement <2 x i32> undef, i32 %268, i32 0, !dbg !18
  %270 = extractelement <2 x i32> %266, i32 1, !dbg !18
  %271 = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %270), !dbg !18
  %272 = insertelement <2 x i32> %269, i32 %271, i32 1, !dbg !18
  %273 = bitcast <2 x i32> %272 to i64, !dbg !18
  %274 = icmp eq i64 %273, %237, !dbg !18
  %275 = call i64 @llvm.amdgcn.ballot.i64(i1 %274), !dbg !18
  %276 = lshr i64 %275, 1, !dbg !18
  %277 = and i64 6148914691236517205, %276, !dbg !18
  %278 = sub i64 %275, %277, !dbg !18
  %279 = and i64 %278, 3689348814741910323, !dbg !18
  %280 = lshr i64 %278, 2, !dbg !18
  %281 = and i64 %280, 3689348814741910323, !dbg !18
  %282 = add i64 %279, %281, !dbg !18
  %283 = lshr i64 %282, 4, !dbg !18
  %284 = add i64 %282, %283, !dbg !18
  %285 = and i64 %284, 1085102592571150095, !dbg !18
  %286 = mul i64 %285, 72340172838076673, !dbg !18
  %287 = lshr i64 %286, 56, !dbg !18
  %288 = trunc i64 %287 to i32, !dbg !18
  %289 = trunc i64 %275 to i32, !dbg !18
  %290 = call i32 @llvm.amdgcn.mbcnt.lo(i32 %289, i32 0), !dbg !18
  %291 = lshr i64 %275, 32, !dbg !18
  %292 = trunc i64 %291 to i32, !dbg !18
  %293 = call i32 @llvm.amdgcn.mbcnt.hi(i32 %292, i32 %290), !dbg !18
  %294 = add i32 %265, %288, !dbg !18
  %295 = icmp eq i32 %293, 0, !dbg !18
  %296 = sub i32 %288, %293, !dbg !18
  %297 = add i32 %293, %265, !dbg !18
  br i1 %274, label %298, label %264, !dbg !18

298:                                              ; preds = %264
  %299 = phi i32 [ %297, %264 ], !dbg !18
  %300 = phi i32 [ %296, %264 ], !dbg !18
  %301 = phi i1 [ %295, %264 ], !dbg !18
  %302 = mul i32 %299, 4, !dbg !18
  %303 = bitcast i64 %237 to <2 x i32>, !dbg !18
  %304 = extractelement <2 x i32> %303, i32 0, !dbg !18
  %305 = call i32 @llvm.amdgcn.ds.permute(i32 %302, i32 %304), !dbg !18
  %306 = insertelement <2 x i32> undef, i32 %305, i32 0, !dbg !18
  %307 = extractelement <2 x i32> %303, i32 1, !dbg !18
  %308 = call i32 @llvm.amdgcn.ds.permute(i32 %302, i32 %307), !dbg !18
  %309 = insertelement <2 x i32> %306, i32 %308, i32 1, !dbg !18
  %310 = bitcast <2 x i32> %309 to i64, !dbg !18
  %311 = extractelement <1 x i32> %206, i32 0, !dbg !18
  %312 = call i32 @llvm.amdgcn.ds.permute(i32 %302, i32 %311), !dbg !18
  %313 = insertelement <1 x i32> undef, i32 %312, i32 0, !dbg !18
  %314 = bitcast <1 x i32> %313 to i32, !dbg !18
  %315 = zext i1 %301 to i32, !dbg !18
  %316 = shl i32 %300, 8, !dbg !18
  %317 = or i32 %302, %316, !dbg !18
  %318 = or i32 %315, %317, !dbg !18
  %319 = bitcast i32 %318 to <1 x i32>, !dbg !18
  %320 = extractelement <1 x i32> %319, i32 0, !dbg !18
  %321 = call i32 @llvm.amdgcn.ds.permute(i32 %302, i32 %320), !dbg !18
  %322 = insertelement <1 x i32> undef, i32 %321, i32 0, !dbg !18
  %323 = bitcast <1 x i32> %322 to i32, !dbg !18
  %324 = lshr i32 %323, 8, !dbg !18
  %325 = and i32 %324, 255, !dbg !18
  %326 = and i32 %323, 1, !dbg !18
  %327 = icmp ne i32 %326, 0, !dbg !18
  %328 = icmp ne i32 %325, 1, !dbg !18
  %329 = call i64 @llvm.amdgcn.ballot.i64(i1 %328), !dbg !18
  %330 = icmp ne i64 %329, 0, !dbg !18
  br i1 %330, label %331, label %385, !dbg !18

331:                                              ; preds = %298
  %332 = add i32 %323, 128, !dbg !18
  %333 = extractelement <1 x i32> %313, i32 0, !dbg !18
  %334 = call i32 @llvm.amdgcn.ds.bpermute(i32 %332, i32 %333), !dbg !18
  %335 = insertelement <1 x i32> undef, i32 %334, i32 0, !dbg !18
  %336 = bitcast <1 x i32> %335 to i32, !dbg !18
  %337 = icmp ult i32 32, %325, !dbg !18
  %338 = call i32 @llvm.umax.i32(i32 %336, i32 %314), !dbg !18
  %339 = select i1 %337, i32 %338, i32 %314, !dbg !18
  %340 = add i32 %323, 64, !dbg !18
  %341 = bitcast i32 %339 to <1 x i32>, !dbg !18
  %342 = extractelement <1 x i32> %341, i32 0, !dbg !18
  %343 = call i32 @llvm.amdgcn.ds.bpermute(i32 %340, i32 %342), !dbg !18
  %344 = insertelement <1 x i32> undef, i32 %343, i32 0, !dbg !18
  %345 = bitcast <1 x i32> %344 to i32, !dbg !18
  %346 = icmp ult i32 16, %325, !dbg !18
  %347 = call i32 @llvm.umax.i32(i32 %345, i32 %339), !dbg !18
  %348 = select i1 %346, i32 %347, i32 %339, !dbg !18
  %349 = add i32 %323, 32, !dbg !18
  %350 = bitcast i32 %348 to <1 x i32>, !dbg !18
  %351 = extractelement <1 x i32> %350, i32 0, !dbg !18
  %352 = call i32 @llvm.amdgcn.ds.bpermute(i32 %349, i32 %351), !dbg !18
  %353 = insertelement <1 x i32> undef, i32 %352, i32 0, !dbg !18
  %354 = bitcast <1 x i32> %353 to i32, !dbg !18
  %355 = icmp ult i32 8, %325, !dbg !18
  %356 = call i32 @llvm.umax.i32(i32 %354, i32 %348), !dbg !18
  %357 = select i1 %355, i32 %356, i32 %348, !dbg !18
  %358 = add i32 %323, 16, !dbg !18
  %359 = bitcast i32 %357 to <1 x i32>, !dbg !18
  %360 = extractelement <1 x i32> %359, i32 0, !dbg !18
  %361 = call i32 @llvm.amdgcn.ds.bpermute(i32 %358, i32 %360), !dbg !18
  %362 = insertelement <1 x i32> undef, i32 %361, i32 0, !dbg !18
  %363 = bitcast <1 x i32> %362 to i32, !dbg !18
  %364 = icmp ult i32 4, %325, !dbg !18
  %365 = call i32 @llvm.umax.i32(i32 %363, i32 %357), !dbg !18
  %366 = select i1 %364, i32 %365, i32 %357, !dbg !18
  %367 = add i32 %323, 8, !dbg !18
  %368 = bitcast i32 %366 to <1 x i32>, !dbg !18
  %369 = extractelement <1 x i32> %368, i32 0, !dbg !18
  %370 = call i32 @llvm.amdgcn.ds.bpermute(i32 %367, i32 %369), !dbg !18
  %371 = insertelement <1 x i32> undef, i32 %370, i32 0, !dbg !18
  %372 = bitcast <1 x i32> %371 to i32, !dbg !18
  %373 = icmp ult i32 2, %325, !dbg !18
  %374 = call i32 @llvm.umax.i32(i32 %372, i32 %366), !dbg !18
  %375 = select i1 %373, i32 %374, i32 %366, !dbg !18
  %376 = add i32 %323, 4, !dbg !18
  %377 = bitcast i32 %375 to <1 x i32>, !dbg !18
  %378 = extractelement <1 x i32> %377, i32 0, !dbg !18
  %379 = call i32 @llvm.amdgcn.ds.bpermute(i32 %376, i32 %378), !dbg !18
  %380 = insertelement <1 x i32> undef, i32 %379, i32 0, !dbg !18
  %381 = bitcast <1 x i32> %380 to i32, !dbg !18
  %382 = icmp ult i32 1, %325, !dbg !18
  %383 = call i32 @llvm.umax.i32(i32 %381, i32 %375), !dbg !18
  %384 = select i1 %382, i32 %383, i32 %375, !dbg !18
  br label %385, !dbg !18

385:                                              ; preds = %331, %298
  %386 = phi i32 [ %384, %331 ], [ %314, %298 ], !dbg !18
  br i1 %327, label %388, label %387, !dbg !18

387:                                              ; preds = %388, %385
  br label %393, !dbg !18

388:                                              ; preds = %385, %236
  %389 = phi i64 [ %310, %385 ], [ %237, %236 ], !dbg !18
  %390 = phi i32 [ %386, %385 ], [ %207, %236 ], !dbg !18
  %391 = inttoptr i64 %389 to ptr addrspace(1), !dbg !18
  %392 = atomicrmw max ptr addrspace(1) %391, i32 %390 syncscope("agent") acq_rel, align 4, !dbg !18
  br label %387, !dbg !18

393:                                              ; preds = %387, %4
  fence syncscope("workgroup") release, !dbg !18, !mmra !17
  call void @llvm.amdgcn.s.barrier(), !dbg !18
  fence syncscope("workgroup") acquire, !dbg !18, !mmra !17
  ret void, !dbg !19
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #3

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #2

; Function Attrs: convergent nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.wave.barrier() #5

; Function Attrs: convergent nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #5

; Function Attrs: convergent nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.permute(i32, i32) #2

; Function Attrs: convergent nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i64 @llvm.amdgcn.ballot.i64(i1) #6

; Function Attrs: convergent nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #6

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32) #7

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.hi(i32, i32) #7

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umax.i32(i32, i32) #3

attributes #0 = { "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,64" "denormal-fp-math-f32"="ieee" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent nocallback nofree nounwind willreturn memory(none) }
attributes #3 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent nocallback nofree nounwind willreturn }
attributes #6 = { convergent nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #7 = { nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "kernel.ttgir", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "kernel", linkageName: "kernel", scope: !1, file: !1, line: 5, type: !5, scopeLine: 5, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !7, !9, !9}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!11 = !DILocation(line: 6, column: 10, scope: !4)
!12 = !DILocation(line: 8, column: 10, scope: !4)
!13 = !DILocation(line: 9, column: 10, scope: !4)
!14 = !DILocation(line: 12, column: 12, scope: !4)
!15 = !DILocation(line: 10, column: 10, scope: !4)
!16 = !DILocation(line: 15, column: 10, scope: !4)
!17 = !{!"amdgpu-synchronize-as", !"local"}
!18 = !DILocation(line: 17, column: 10, scope: !4)
!19 = !DILocation(line: 18, column: 5, scope: !4)
