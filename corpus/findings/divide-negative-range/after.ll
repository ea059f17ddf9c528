; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-p3:32:32-p4:32:32-p5:32:32-p6:32:32-p7:32:32-p101:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"

@global_smem = external addrspace(3) global [0 x i8], align 16

define ptx_kernel void @kernel(ptr addrspace(1) %0, ptr addrspace(1) %1, ptr addrspace(1) %2) #0 !dbg !4 {
  %4 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !11
  %5 = and i32 %4, 31, !dbg !11
  %6 = shl i32 %5, 0, !dbg !11
  %7 = or i32 0, %6, !dbg !11
  %8 = and i32 %7, 31, !dbg !11
  %9 = lshr i32 %8, 0, !dbg !11
  %10 = or disjoint i32 %9, 0, !dbg !11
  %11 = xor i32 0, %10, !dbg !11
  %12 = xor i32 %11, 0, !dbg !11
  %13 = xor i32 %11, 32, !dbg !11
  %14 = xor i32 %11, 64, !dbg !11
  %15 = xor i32 %11, 96, !dbg !11
  %16 = xor i32 %11, 128, !dbg !11
  %17 = xor i32 %11, 160, !dbg !11
  %18 = xor i32 %11, 192, !dbg !11
  %19 = xor i32 %11, 224, !dbg !11
  %20 = xor i32 %11, 256, !dbg !11
  %21 = xor i32 %11, 288, !dbg !11
  %22 = xor i32 %11, 320, !dbg !11
  %23 = xor i32 %11, 352, !dbg !11
  %24 = xor i32 %11, 384, !dbg !11
  %25 = xor i32 %11, 416, !dbg !11
  %26 = xor i32 %11, 448, !dbg !11
  %27 = xor i32 %11, 480, !dbg !11
  %28 = xor i32 %11, 512, !dbg !11
  %29 = xor i32 %11, 544, !dbg !11
  %30 = xor i32 %11, 576, !dbg !11
  %31 = xor i32 %11, 608, !dbg !11
  %32 = xor i32 %11, 640, !dbg !11
  %33 = xor i32 %11, 672, !dbg !11
  %34 = xor i32 %11, 704, !dbg !11
  %35 = xor i32 %11, 736, !dbg !11
  %36 = xor i32 %11, 768, !dbg !11
  %37 = xor i32 %11, 800, !dbg !11
  %38 = xor i32 %11, 832, !dbg !11
  %39 = xor i32 %11, 864, !dbg !11
  %40 = xor i32 %11, 896, !dbg !11
  %41 = xor i32 %11, 928, !dbg !11
  %42 = xor i32 %11, 960, !dbg !11
  %43 = xor i32 %11, 992, !dbg !11
  %44 = add i32 %12, 0, !dbg !11
  %45 = add i32 %13, 0, !dbg !11
  %46 = add i32 %14, 0, !dbg !11
  %47 = add i32 %15, 0, !dbg !11
  %48 = add i32 %16, 0, !dbg !11
  %49 = add i32 %17, 0, !dbg !11
  %50 = add i32 %18, 0, !dbg !11
  %51 = add i32 %19, 0, !dbg !11
  %52 = add i32 %20, 0, !dbg !11
  %53 = add i32 %21, 0, !dbg !11
  %54 = add i32 %22, 0, !dbg !11
  %55 = add i32 %23, 0, !dbg !11
  %56 = add i32 %24, 0, !dbg !11
  %57 = add i32 %25, 0, !dbg !11
  %58 = add i32 %26, 0, !dbg !11
  %59 = add i32 %27, 0, !dbg !11
  %60 = add i32 %28, 0, !dbg !11
  %61 = add i32 %29, 0, !dbg !11
  %62 = add i32 %30, 0, !dbg !11
  %63 = add i32 %31, 0, !dbg !11
  %64 = add i32 %32, 0, !dbg !11
  %65 = add i32 %33, 0, !dbg !11
  %66 = add i32 %34, 0, !dbg !11
  %67 = add i32 %35, 0, !dbg !11
  %68 = add i32 %36, 0, !dbg !11
  %69 = add i32 %37, 0, !dbg !11
  %70 = add i32 %38, 0, !dbg !11
  %71 = add i32 %39, 0, !dbg !11
  %72 = add i32 %40, 0, !dbg !11
  %73 = add i32 %41, 0, !dbg !11
  %74 = add i32 %42, 0, !dbg !11
  %75 = add i32 %43, 0, !dbg !11
  %76 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !12
  %77 = and i32 %76, 31, !dbg !12
  %78 = shl i32 %77, 0, !dbg !12
  %79 = or i32 0, %78, !dbg !12
  %80 = and i32 %79, 24, !dbg !12
  %81 = shl i32 %80, 6, !dbg !12
  %82 = and i32 %79, 7, !dbg !12
  %83 = shl i32 %82, 4, !dbg !12
  %84 = xor i32 %81, %83, !dbg !12
  %85 = or disjoint i32 0, %84, !dbg !12
  %86 = xor i32 0, %85, !dbg !12
  %87 = xor i32 %86, 0, !dbg !12
  %88 = xor i32 %87, 0, !dbg !12
  %89 = add i32 %88, 0, !dbg !12
  %90 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %89, !dbg !12
  %91 = insertelement <4 x i32> undef, i32 %44, i32 0, !dbg !12
  %92 = insertelement <4 x i32> %91, i32 %48, i32 1, !dbg !12
  %93 = insertelement <4 x i32> %92, i32 %52, i32 2, !dbg !12
  %94 = insertelement <4 x i32> %93, i32 %56, i32 3, !dbg !12
  store <4 x i32> %94, ptr addrspace(3) %90, align 16, !dbg !12
  %95 = add i32 %88, 128, !dbg !12
  %96 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %95, !dbg !12
  %97 = insertelement <4 x i32> undef, i32 %45, i32 0, !dbg !12
  %98 = insertelement <4 x i32> %97, i32 %49, i32 1, !dbg !12
  %99 = insertelement <4 x i32> %98, i32 %53, i32 2, !dbg !12
  %100 = insertelement <4 x i32> %99, i32 %57, i32 3, !dbg !12
  store <4 x i32> %100, ptr addrspace(3) %96, align 16, !dbg !12
  %101 = add i32 %88, 256, !dbg !12
  %102 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %101, !dbg !12
  %103 = insertelement <4 x i32> undef, i32 %46, i32 0, !dbg !12
  %104 = insertelement <4 x i32> %103, i32 %50, i32 1, !dbg !12
  %105 = insertelement <4 x i32> %104, i32 %54, i32 2, !dbg !12
  %106 = insertelement <4 x i32> %105, i32 %58, i32 3, !dbg !12
  store <4 x i32> %106, ptr addrspace(3) %102, align 16, !dbg !12
  %107 = add i32 %88, 384, !dbg !12
  %108 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %107, !dbg !12
  %109 = insertelement <4 x i32> undef, i32 %47, i32 0, !dbg !12
  %110 = insertelement <4 x i32> %109, i32 %51, i32 1, !dbg !12
  %111 = insertelement <4 x i32> %110, i32 %55, i32 2, !dbg !12
  %112 = insertelement <4 x i32> %111, i32 %59, i32 3, !dbg !12
  store <4 x i32> %112, ptr addrspace(3) %108, align 16, !dbg !12
  call void @llvm.nvvm.bar.warp.sync(i32 -1), !dbg !12
  %113 = shl i32 %77, 0, !dbg !12
  %114 = or i32 0, %113, !dbg !12
  %115 = and i32 %114, 31, !dbg !12
  %116 = shl i32 %115, 4, !dbg !12
  %117 = or disjoint i32 %116, 0, !dbg !12
  %118 = xor i32 0, %117, !dbg !12
  %119 = xor i32 %118, 0, !dbg !12
  %120 = xor i32 %119, 0, !dbg !12
  %121 = add i32 %120, 0, !dbg !12
  %122 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %121, !dbg !12
  %123 = load <4 x i32>, ptr addrspace(3) %122, align 16, !dbg !12
  %124 = extractelement <4 x i32> %123, i32 0, !dbg !12
  %125 = extractelement <4 x i32> %123, i32 1, !dbg !12
  %126 = extractelement <4 x i32> %123, i32 2, !dbg !12
  %127 = extractelement <4 x i32> %123, i32 3, !dbg !12
  %128 = insertelement <4 x i32> undef, i32 %124, i32 0, !dbg !12
  %129 = insertelement <4 x i32> %128, i32 %125, i32 1, !dbg !12
  %130 = insertelement <4 x i32> %129, i32 %126, i32 2, !dbg !12
  %131 = insertelement <4 x i32> %130, i32 %127, i32 3, !dbg !12
  %132 = extractelement <4 x i32> %131, i32 0, !dbg !12
  %133 = extractelement <4 x i32> %131, i32 1, !dbg !12
  %134 = extractelement <4 x i32> %131, i32 2, !dbg !12
  %135 = extractelement <4 x i32> %131, i32 3, !dbg !12
  call void @llvm.nvvm.bar.warp.sync(i32 -1), !dbg !12
  %136 = shl i32 %77, 0, !dbg !12
  %137 = or i32 0, %136, !dbg !12
  %138 = and i32 %137, 24, !dbg !12
  %139 = shl i32 %138, 6, !dbg !12
  %140 = and i32 %137, 7, !dbg !12
  %141 = shl i32 %140, 4, !dbg !12
  %142 = xor i32 %139, %141, !dbg !12
  %143 = or disjoint i32 0, %142, !dbg !12
  %144 = xor i32 0, %143, !dbg !12
  %145 = xor i32 %144, 0, !dbg !12
  %146 = xor i32 %145, 0, !dbg !12
  %147 = add i32 %146, 0, !dbg !12
  %148 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %147, !dbg !12
  %149 = insertelement <4 x i32> undef, i32 %60, i32 0, !dbg !12
  %150 = insertelement <4 x i32> %149, i32 %64, i32 1, !dbg !12
  %151 = insertelement <4 x i32> %150, i32 %68, i32 2, !dbg !12
  %152 = insertelement <4 x i32> %151, i32 %72, i32 3, !dbg !12
  store <4 x i32> %152, ptr addrspace(3) %148, align 16, !dbg !12
  %153 = add i32 %146, 128, !dbg !12
  %154 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %153, !dbg !12
  %155 = insertelement <4 x i32> undef, i32 %61, i32 0, !dbg !12
  %156 = insertelement <4 x i32> %155, i32 %65, i32 1, !dbg !12
  %157 = insertelement <4 x i32> %156, i32 %69, i32 2, !dbg !12
  %158 = insertelement <4 x i32> %157, i32 %73, i32 3, !dbg !12
  store <4 x i32> %158, ptr addrspace(3) %154, align 16, !dbg !12
  %159 = add i32 %146, 256, !dbg !12
  %160 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %159, !dbg !12
  %161 = insertelement <4 x i32> undef, i32 %62, i32 0, !dbg !12
  %162 = insertelement <4 x i32> %161, i32 %66, i32 1, !dbg !12
  %163 = insertelement <4 x i32> %162, i32 %70, i32 2, !dbg !12
  %164 = insertelement <4 x i32> %163, i32 %74, i32 3, !dbg !12
  store <4 x i32> %164, ptr addrspace(3) %160, align 16, !dbg !12
  %165 = add i32 %146, 384, !dbg !12
  %166 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %165, !dbg !12
  %167 = insertelement <4 x i32> undef, i32 %63, i32 0, !dbg !12
  %168 = insertelement <4 x i32> %167, i32 %67, i32 1, !dbg !12
  %169 = insertelement <4 x i32> %168, i32 %71, i32 2, !dbg !12
  %170 = insertelement <4 x i32> %169, i32 %75, i32 3, !dbg !12
  store <4 x i32> %170, ptr addrspace(3) %166, align 16, !dbg !12
  call void @llvm.nvvm.bar.warp.sync(i32 -1), !dbg !12
  %171 = shl i32 %77, 0, !dbg !12
  %172 = or i32 0, %171, !dbg !12
  %173 = and i32 %172, 31, !dbg !12
  %174 = shl i32 %173, 4, !dbg !12
  %175 = or disjoint i32 %174, 0, !dbg !12
  %176 = xor i32 0, %175, !dbg !12
  %177 = xor i32 %176, 0, !dbg !12
  %178 = xor i32 %177, 0, !dbg !12
  %179 = add i32 %178, 0, !dbg !12
  %180 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %179, !dbg !12
  %181 = load <4 x i32>, ptr addrspace(3) %180, align 16, !dbg !12
  %182 = extractelement <4 x i32> %181, i32 0, !dbg !12
  %183 = extractelement <4 x i32> %181, i32 1, !dbg !12
  %184 = extractelement <4 x i32> %181, i32 2, !dbg !12
  %185 = extractelement <4 x i32> %181, i32 3, !dbg !12
  %186 = insertelement <4 x i32> undef, i32 %182, i32 0, !dbg !12
  %187 = insertelement <4 x i32> %186, i32 %183, i32 1, !dbg !12
  %188 = insertelement <4 x i32> %187, i32 %184, i32 2, !dbg !12
  %189 = insertelement <4 x i32> %188, i32 %185, i32 3, !dbg !12
  %190 = extractelement <4 x i32> %189, i32 0, !dbg !12
  %191 = extractelement <4 x i32> %189, i32 1, !dbg !12
  %192 = extractelement <4 x i32> %189, i32 2, !dbg !12
  %193 = extractelement <4 x i32> %189, i32 3, !dbg !12
  %194 = add i32 %132, -2176, !dbg !13
  %195 = add i32 %133, -2176, !dbg !13
  %196 = add i32 %134, -2176, !dbg !13
  %197 = add i32 %135, -2176, !dbg !13
  %198 = add i32 %190, -2176, !dbg !13
  %199 = add i32 %191, -2176, !dbg !13
  %200 = add i32 %192, -2176, !dbg !13
  %201 = add i32 %193, -2176, !dbg !13
  %202 = sdiv i32 %194, 64, !dbg !14
  %203 = sdiv i32 %195, 64, !dbg !14
  %204 = sdiv i32 %196, 64, !dbg !14
  %205 = sdiv i32 %197, 64, !dbg !14
  %206 = sdiv i32 %198, 64, !dbg !14
  %207 = sdiv i32 %199, 64, !dbg !14
  %208 = sdiv i32 %200, 64, !dbg !14
  %209 = sdiv i32 %201, 64, !dbg !14
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0), !dbg !15
  %210 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !15
  %211 = and i32 %210, 31, !dbg !15
  %212 = shl i32 %211, 0, !dbg !15
  %213 = or i32 0, %212, !dbg !15
  %214 = and i32 %213, 31, !dbg !15
  %215 = shl i32 %214, 4, !dbg !15
  %216 = or disjoint i32 %215, 0, !dbg !15
  %217 = xor i32 0, %216, !dbg !15
  %218 = xor i32 %217, 0, !dbg !15
  %219 = xor i32 %218, 0, !dbg !15
  %220 = add i32 %219, 0, !dbg !15
  %221 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %220, !dbg !15
  %222 = insertelement <4 x i32> undef, i32 %202, i32 0, !dbg !15
  %223 = insertelement <4 x i32> %222, i32 %203, i32 1, !dbg !15
  %224 = insertelement <4 x i32> %223, i32 %204, i32 2, !dbg !15
  %225 = insertelement <4 x i32> %224, i32 %205, i32 3, !dbg !15
  store <4 x i32> %225, ptr addrspace(3) %221, align 16, !dbg !15
  %226 = add i32 %219, 512, !dbg !15
  %227 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %226, !dbg !15
  %228 = insertelement <4 x i32> undef, i32 %202, i32 0, !dbg !15
  %229 = insertelement <4 x i32> %228, i32 %203, i32 1, !dbg !15
  %230 = insertelement <4 x i32> %229, i32 %204, i32 2, !dbg !15
  %231 = insertelement <4 x i32> %230, i32 %205, i32 3, !dbg !15
  store <4 x i32> %231, ptr addrspace(3) %227, align 16, !dbg !15
  %232 = add i32 %219, 1024, !dbg !15
  %233 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %232, !dbg !15
  %234 = insertelement <4 x i32> undef, i32 %202, i32 0, !dbg !15
  %235 = insertelement <4 x i32> %234, i32 %203, i32 1, !dbg !15
  %236 = insertelement <4 x i32> %235, i32 %204, i32 2, !dbg !15
  %237 = insertelement <4 x i32> %236, i32 %205, i32 3, !dbg !15
  store <4 x i32> %237, ptr addrspace(3) %233, align 16, !dbg !15
  %238 = add i32 %219, 1536, !dbg !15
  %239 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %238, !dbg !15
  %240 = insertelement <4 x i32> undef, i32 %202, i32 0, !dbg !15
  %241 = insertelement <4 x i32> %240, i32 %203, i32 1, !dbg !15
  %242 = insertelement <4 x i32> %241, i32 %204, i32 2, !dbg !15
  %243 = insertelement <4 x i32> %242, i32 %205, i32 3, !dbg !15
  store <4 x i32> %243, ptr addrspace(3) %239, align 16, !dbg !15
  call void @llvm.nvvm.bar.warp.sync(i32 -1), !dbg !15
  %244 = shl i32 %211, 0, !dbg !15
  %245 = or i32 0, %244, !dbg !15
  %246 = and i32 %245, 24, !dbg !15
  %247 = shl i32 %246, 6, !dbg !15
  %248 = and i32 %245, 7, !dbg !15
  %249 = shl i32 %248, 4, !dbg !15
  %250 = xor i32 %247, %249, !dbg !15
  %251 = or disjoint i32 0, %250, !dbg !15
  %252 = xor i32 0, %251, !dbg !15
  %253 = xor i32 %252, 0, !dbg !15
  %254 = xor i32 %253, 0, !dbg !15
  %255 = add i32 %254, 0, !dbg !15
  %256 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %255, !dbg !15
  %257 = load <4 x i32>, ptr addrspace(3) %256, align 16, !dbg !15
  %258 = extractelement <4 x i32> %257, i32 0, !dbg !15
  %259 = extractelement <4 x i32> %257, i32 1, !dbg !15
  %260 = extractelement <4 x i32> %257, i32 2, !dbg !15
  %261 = extractelement <4 x i32> %257, i32 3, !dbg !15
  %262 = insertelement <4 x i32> undef, i32 %258, i32 0, !dbg !15
  %263 = insertelement <4 x i32> %262, i32 %259, i32 1, !dbg !15
  %264 = insertelement <4 x i32> %263, i32 %260, i32 2, !dbg !15
  %265 = insertelement <4 x i32> %264, i32 %261, i32 3, !dbg !15
  %266 = extractelement <4 x i32> %265, i32 0, !dbg !15
  %267 = extractelement <4 x i32> %265, i32 1, !dbg !15
  %268 = extractelement <4 x i32> %265, i32 2, !dbg !15
  %269 = extractelement <4 x i32> %265, i32 3, !dbg !15
  %270 = add i32 %254, 128, !dbg !15
  %271 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %270, !dbg !15
  %272 = load <4 x i32>, ptr addrspace(3) %271, align 16, !dbg !15
  %273 = extractelement <4 x i32> %272, i32 0, !dbg !15
  %274 = extractelement <4 x i32> %272, i32 1, !dbg !15
  %275 = extractelement <4 x i32> %272, i32 2, !dbg !15
  %276 = extractelement <4 x i32> %272, i32 3, !dbg !15
  %277 = insertelement <4 x i32> undef, i32 %273, i32 0, !dbg !15
  %278 = insertelement <4 x i32> %277, i32 %274, i32 1, !dbg !15
  %279 = insertelement <4 x i32> %278, i32 %275, i32 2, !dbg !15
  %280 = insertelement <4 x i32> %279, i32 %276, i32 3, !dbg !15
  %281 = extractelement <4 x i32> %280, i32 0, !dbg !15
  %282 = extractelement <4 x i32> %280, i32 1, !dbg !15
  %283 = extractelement <4 x i32> %280, i32 2, !dbg !15
  %284 = extractelement <4 x i32> %280, i32 3, !dbg !15
  %285 = add i32 %254, 256, !dbg !15
  %286 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %285, !dbg !15
  %287 = load <4 x i32>, ptr addrspace(3) %286, align 16, !dbg !15
  %288 = extractelement <4 x i32> %287, i32 0, !dbg !15
  %289 = extractelement <4 x i32> %287, i32 1, !dbg !15
  %290 = extractelement <4 x i32> %287, i32 2, !dbg !15
  %291 = extractelement <4 x i32> %287, i32 3, !dbg !15
  %292 = insertelement <4 x i32> undef, i32 %288, i32 0, !dbg !15
  %293 = insertelement <4 x i32> %292, i32 %289, i32 1, !dbg !15
  %294 = insertelement <4 x i32> %293, i32 %290, i32 2, !dbg !15
  %295 = insertelement <4 x i32> %294, i32 %291, i32 3, !dbg !15
  %296 = extractelement <4 x i32> %295, i32 0, !dbg !15
  %297 = extractelement <4 x i32> %295, i32 1, !dbg !15
  %298 = extractelement <4 x i32> %295, i32 2, !dbg !15
  %299 = extractelement <4 x i32> %295, i32 3, !dbg !15
  %300 = add i32 %254, 384, !dbg !15
  %301 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %300, !dbg !15
  %302 = load <4 x i32>, ptr addrspace(3) %301, align 16, !dbg !15
  %303 = extractelement <4 x i32> %302, i32 0, !dbg !15
  %304 = extractelement <4 x i32> %302, i32 1, !dbg !15
  %305 = extractelement <4 x i32> %302, i32 2, !dbg !15
  %306 = extractelement <4 x i32> %302, i32 3, !dbg !15
  %307 = insertelement <4 x i32> undef, i32 %303, i32 0, !dbg !15
  %308 = insertelement <4 x i32> %307, i32 %304, i32 1, !dbg !15
  %309 = insertelement <4 x i32> %308, i32 %305, i32 2, !dbg !15
  %310 = insertelement <4 x i32> %309, i32 %306, i32 3, !dbg !15
  %311 = extractelement <4 x i32> %310, i32 0, !dbg !15
  %312 = extractelement <4 x i32> %310, i32 1, !dbg !15
  %313 = extractelement <4 x i32> %310, i32 2, !dbg !15
  %314 = extractelement <4 x i32> %310, i32 3, !dbg !15
  call void @llvm.nvvm.bar.warp.sync(i32 -1), !dbg !15
  %315 = shl i32 %211, 0, !dbg !15
  %316 = or i32 0, %315, !dbg !15
  %317 = and i32 %316, 31, !dbg !15
  %318 = shl i32 %317, 4, !dbg !15
  %319 = or disjoint i32 %318, 0, !dbg !15
  %320 = xor i32 0, %319, !dbg !15
  %321 = xor i32 %320, 0, !dbg !15
  %322 = xor i32 %321, 0, !dbg !15
  %323 = add i32 %322, 0, !dbg !15
  %324 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %323, !dbg !15
  %325 = insertelement <4 x i32> undef, i32 %206, i32 0, !dbg !15
  %326 = insertelement <4 x i32> %325, i32 %207, i32 1, !dbg !15
  %327 = insertelement <4 x i32> %326, i32 %208, i32 2, !dbg !15
  %328 = insertelement <4 x i32> %327, i32 %209, i32 3, !dbg !15
  store <4 x i32> %328, ptr addrspace(3) %324, align 16, !dbg !15
  %329 = add i32 %322, 512, !dbg !15
  %330 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %329, !dbg !15
  %331 = insertelement <4 x i32> undef, i32 %206, i32 0, !dbg !15
  %332 = insertelement <4 x i32> %331, i32 %207, i32 1, !dbg !15
  %333 = insertelement <4 x i32> %332, i32 %208, i32 2, !dbg !15
  %334 = insertelement <4 x i32> %333, i32 %209, i32 3, !dbg !15
  store <4 x i32> %334, ptr addrspace(3) %330, align 16, !dbg !15
  %335 = add i32 %322, 1024, !dbg !15
  %336 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %335, !dbg !15
  %337 = insertelement <4 x i32> undef, i32 %206, i32 0, !dbg !15
  %338 = insertelement <4 x i32> %337, i32 %207, i32 1, !dbg !15
  %339 = insertelement <4 x i32> %338, i32 %208, i32 2, !dbg !15
  %340 = insertelement <4 x i32> %339, i32 %209, i32 3, !dbg !15
  store <4 x i32> %340, ptr addrspace(3) %336, align 16, !dbg !15
  %341 = add i32 %322, 1536, !dbg !15
  %342 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %341, !dbg !15
  %343 = insertelement <4 x i32> undef, i32 %206, i32 0, !dbg !15
  %344 = insertelement <4 x i32> %343, i32 %207, i32 1, !dbg !15
  %345 = insertelement <4 x i32> %344, i32 %208, i32 2, !dbg !15
  %346 = insertelement <4 x i32> %345, i32 %209, i32 3, !dbg !15
  store <4 x i32> %346, ptr addrspace(3) %342, align 16, !dbg !15
  call void @llvm.nvvm.bar.warp.sync(i32 -1), !dbg !15
  %347 = shl i32 %211, 0, !dbg !15
  %348 = or i32 0, %347, !dbg !15
  %349 = and i32 %348, 24, !dbg !15
  %350 = shl i32 %349, 6, !dbg !15
  %351 = and i32 %348, 7, !dbg !15
  %352 = shl i32 %351, 4, !dbg !15
  %353 = xor i32 %350, %352, !dbg !15
  %354 = or disjoint i32 0, %353, !dbg !15
  %355 = xor i32 0, %354, !dbg !15
  %356 = xor i32 %355, 0, !dbg !15
  %357 = xor i32 %356, 0, !dbg !15
  %358 = add i32 %357, 0, !dbg !15
  %359 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %358, !dbg !15
  %360 = load <4 x i32>, ptr addrspace(3) %359, align 16, !dbg !15
  %361 = extractelement <4 x i32> %360, i32 0, !dbg !15
  %362 = extractelement <4 x i32> %360, i32 1, !dbg !15
  %363 = extractelement <4 x i32> %360, i32 2, !dbg !15
  %364 = extractelement <4 x i32> %360, i32 3, !dbg !15
  %365 = insertelement <4 x i32> undef, i32 %361, i32 0, !dbg !15
  %366 = insertelement <4 x i32> %365, i32 %362, i32 1, !dbg !15
  %367 = insertelement <4 x i32> %366, i32 %363, i32 2, !dbg !15
  %368 = insertelement <4 x i32> %367, i32 %364, i32 3, !dbg !15
  %369 = extractelement <4 x i32> %368, i32 0, !dbg !15
  %370 = extractelement <4 x i32> %368, i32 1, !dbg !15
  %371 = extractelement <4 x i32> %368, i32 2, !dbg !15
  %372 = extractelement <4 x i32> %368, i32 3, !dbg !15
  %373 = add i32 %357, 128, !dbg !15
  %374 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %373, !dbg !15
  %375 = load <4 x i32>, ptr addrspace(3) %374, align 16, !dbg !15
  %376 = extractelement <4 x i32> %375, i32 0, !dbg !15
  %377 = extractelement <4 x i32> %375, i32 1, !dbg !15
  %378 = extractelement <4 x i32> %375, i32 2, !dbg !15
  %379 = extractelement <4 x i32> %375, i32 3, !dbg !15
  %380 = insertelement <4 x i32> undef, i32 %376, i32 0, !dbg !15
  %381 = insertelement <4 x i32> %380, i32 %377, i32 1, !dbg !15
  %382 = insertelement <4 x i32> %381, i32 %378, i32 2, !dbg !15
  %383 = insertelement <4 x i32> %382, i32 %379, i32 3, !dbg !15
  %384 = extractelement <4 x i32> %383, i32 0, !dbg !15
  %385 = extractelement <4 x i32> %383, i32 1, !dbg !15
  %386 = extractelement <4 x i32> %383, i32 2, !dbg !15
  %387 = extractelement <4 x i32> %383, i32 3, !dbg !15
  %388 = add i32 %357, 256, !dbg !15
  %389 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %388, !dbg !15
  %390 = load <4 x i32>, ptr addrspace(3) %389, align 16, !dbg !15
  %391 = extractelement <4 x i32> %390, i32 0, !dbg !15
  %392 = extractelement <4 x i32> %390, i32 1, !dbg !15
  %393 = extractelement <4 x i32> %390, i32 2, !dbg !15
  %394 = extractelement <4 x i32> %390, i32 3, !dbg !15
  %395 = insertelement <4 x i32> undef, i32 %391, i32 0, !dbg !15
  %396 = insertelement <4 x i32> %395, i32 %392, i32 1, !dbg !15
  %397 = insertelement <4 x i32> %396, i32 %393, i32 2, !dbg !15
  %398 = insertelement <4 x i32> %397, i32 %394, i32 3, !dbg !15
  %399 = extractelement <4 x i32> %398, i32 0, !dbg !15
  %400 = extractelement <4 x i32> %398, i32 1, !dbg !15
  %401 = extractelement <4 x i32> %398, i32 2, !dbg !15
  %402 = extractelement <4 x i32> %398, i32 3, !dbg !15
  %403 = add i32 %357, 384, !dbg !15
  %404 = getelementptr inbounds i8, ptr addrspace(3) @global_smem, i32 %403, !dbg !15
  %405 = load <4 x i32>, ptr addrspace(3) %404, align 16, !dbg !15
  %406 = extractelement <4 x i32> %405, i32 0, !dbg !15
  %407 = extractelement <4 x i32> %405, i32 1, !dbg !15
  %408 = extractelement <4 x i32> %405, i32 2, !dbg !15
  %409 = extractelement <4 x i32> %405, i32 3, !dbg !15
  %410 = insertelement <4 x i32> undef, i32 %406, i32 0, !dbg !15
  %411 = insertelement <4 x i32> %410, i32 %407, i32 1, !dbg !15
  %412 = insertelement <4 x i32> %411, i32 %408, i32 2, !dbg !15
  %413 = insertelement <4 x i32> %412, i32 %409, i32 3, !dbg !15
  %414 = extractelement <4 x i32> %413, i32 0, !dbg !15
  %415 = extractelement <4 x i32> %413, i32 1, !dbg !15
  %416 = extractelement <4 x i32> %413, i32 2, !dbg !15
  %417 = extractelement <4 x i32> %413, i32 3, !dbg !15
  %418 = getelementptr i32, ptr addrspace(1) %0, i32 %44, !dbg !16
  %419 = getelementptr i32, ptr addrspace(1) %0, i32 %45, !dbg !16
  %420 = getelementptr i32, ptr addrspace(1) %0, i32 %46, !dbg !16
  %421 = getelementptr i32, ptr addrspace(1) %0, i32 %47, !dbg !16
  %422 = getelementptr i32, ptr addrspace(1) %0, i32 %48, !dbg !16
  %423 = getelementptr i32, ptr addrspace(1) %0, i32 %49, !dbg !16
  %424 = getelementptr i32, ptr addrspace(1) %0, i32 %50, !dbg !16
  %425 = getelementptr i32, ptr addrspace(1) %0, i32 %51, !dbg !16
  %426 = getelementptr i32, ptr addrspace(1) %0, i32 %52, !dbg !16
  %427 = getelementptr i32, ptr addrspace(1) %0, i32 %53, !dbg !16
  %428 = getelementptr i32, ptr addrspace(1) %0, i32 %54, !dbg !16
  %429 = getelementptr i32, ptr addrspace(1) %0, i32 %55, !dbg !16
  %430 = getelementptr i32, ptr addrspace(1) %0, i32 %56, !dbg !16
  %431 = getelementptr i32, ptr addrspace(1) %0, i32 %57, !dbg !16
  %432 = getelementptr i32, ptr addrspace(1) %0, i32 %58, !dbg !16
  %433 = getelementptr i32, ptr addrspace(1) %0, i32 %59, !dbg !16
  %434 = getelementptr i32, ptr addrspace(1) %0, i32 %60, !dbg !16
  %435 = getelementptr i32, ptr addrspace(1) %0, i32 %61, !dbg !16
  %436 = getelementptr i32, ptr addrspace(1) %0, i32 %62, !dbg !16
  %437 = getelementptr i32, ptr addrspace(1) %0, i32 %63, !dbg !16
  %438 = getelementptr i32, ptr addrspace(1) %0, i32 %64, !dbg !16
  %439 = getelementptr i32, ptr addrspace(1) %0, i32 %65, !dbg !16
  %440 = getelementptr i32, ptr addrspace(1) %0, i32 %66, !dbg !16
  %441 = getelementptr i32, ptr addrspace(1) %0, i32 %67, !dbg !16
  %442 = getelementptr i32, ptr addrspace(1) %0, i32 %68, !dbg !16
  %443 = getelementptr i32, ptr addrspace(1) %0, i32 %69, !dbg !16
  %444 = getelementptr i32, ptr addrspace(1) %0, i32 %70, !dbg !16
  %445 = getelementptr i32, ptr addrspace(1) %0, i32 %71, !dbg !16
  %446 = getelementptr i32, ptr addrspace(1) %0, i32 %72, !dbg !16
  %447 = getelementptr i32, ptr addrspace(1) %0, i32 %73, !dbg !16
  %448 = getelementptr i32, ptr addrspace(1) %0, i32 %74, !dbg !16
  %449 = getelementptr i32, ptr addrspace(1) %0, i32 %75, !dbg !16
  %450 = insertelement <1 x i32> undef, i32 %266, i32 0, !dbg !17
  %451 = bitcast <1 x i32> %450 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %451, ptr addrspace(1) %418), !dbg !17
  %452 = insertelement <1 x i32> undef, i32 %281, i32 0, !dbg !17
  %453 = bitcast <1 x i32> %452 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %453, ptr addrspace(1) %419), !dbg !17
  %454 = insertelement <1 x i32> undef, i32 %296, i32 0, !dbg !17
  %455 = bitcast <1 x i32> %454 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %455, ptr addrspace(1) %420), !dbg !17
  %456 = insertelement <1 x i32> undef, i32 %311, i32 0, !dbg !17
  %457 = bitcast <1 x i32> %456 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %457, ptr addrspace(1) %421), !dbg !17
  %458 = insertelement <1 x i32> undef, i32 %267, i32 0, !dbg !17
  %459 = bitcast <1 x i32> %458 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %459, ptr addrspace(1) %422), !dbg !17
  %460 = insertelement <1 x i32> undef, i32 %282, i32 0, !dbg !17
  %461 = bitcast <1 x i32> %460 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %461, ptr addrspace(1) %423), !dbg !17
  %462 = insertelement <1 x i32> undef, i32 %297, i32 0, !dbg !17
  %463 = bitcast <1 x i32> %462 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %463, ptr addrspace(1) %424), !dbg !17
  %464 = insertelement <1 x i32> undef, i32 %312, i32 0, !dbg !17
  %465 = bitcast <1 x i32> %464 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %465, ptr addrspace(1) %425), !dbg !17
  %466 = insertelement <1 x i32> undef, i32 %268, i32 0, !dbg !17
  %467 = bitcast <1 x i32> %466 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %467, ptr addrspace(1) %426), !dbg !17
  %468 = insertelement <1 x i32> undef, i32 %283, i32 0, !dbg !17
  %469 = bitcast <1 x i32> %468 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %469, ptr addrspace(1) %427), !dbg !17
  %470 = insertelement <1 x i32> undef, i32 %298, i32 0, !dbg !17
  %471 = bitcast <1 x i32> %470 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %471, ptr addrspace(1) %428), !dbg !17
  %472 = insertelement <1 x i32> undef, i32 %313, i32 0, !dbg !17
  %473 = bitcast <1 x i32> %472 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %473, ptr addrspace(1) %429), !dbg !17
  %474 = insertelement <1 x i32> undef, i32 %269, i32 0, !dbg !17
  %475 = bitcast <1 x i32> %474 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %475, ptr addrspace(1) %430), !dbg !17
  %476 = insertelement <1 x i32> undef, i32 %284, i32 0, !dbg !17
  %477 = bitcast <1 x i32> %476 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %477, ptr addrspace(1) %431), !dbg !17
  %478 = insertelement <1 x i32> undef, i32 %299, i32 0, !dbg !17
  %479 = bitcast <1 x i32> %478 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %479, ptr addrspace(1) %432), !dbg !17
  %480 = insertelement <1 x i32> undef, i32 %314, i32 0, !dbg !17
  %481 = bitcast <1 x i32> %480 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %481, ptr addrspace(1) %433), !dbg !17
  %482 = insertelement <1 x i32> undef, i32 %369, i32 0, !dbg !17
  %483 = bitcast <1 x i32> %482 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %483, ptr addrspace(1) %434), !dbg !17
  %484 = insertelement <1 x i32> undef, i32 %384, i32 0, !dbg !17
  %485 = bitcast <1 x i32> %484 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %485, ptr addrspace(1) %435), !dbg !17
  %486 = insertelement <1 x i32> undef, i32 %399, i32 0, !dbg !17
  %487 = bitcast <1 x i32> %486 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %487, ptr addrspace(1) %436), !dbg !17
  %488 = insertelement <1 x i32> undef, i32 %414, i32 0, !dbg !17
  %489 = bitcast <1 x i32> %488 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %489, ptr addrspace(1) %437), !dbg !17
  %490 = insertelement <1 x i32> undef, i32 %370, i32 0, !dbg !17
  %491 = bitcast <1 x i32> %490 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %491, ptr addrspace(1) %438), !dbg !17
  %492 = insertelement <1 x i32> undef, i32 %385, i32 0, !dbg !17
  %493 = bitcast <1 x i32> %492 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %493, ptr addrspace(1) %439), !dbg !17
  %494 = insertelement <1 x i32> undef, i32 %400, i32 0, !dbg !17
  %495 = bitcast <1 x i32> %494 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %495, ptr addrspace(1) %440), !dbg !17
  %496 = insertelement <1 x i32> undef, i32 %415, i32 0, !dbg !17
  %497 = bitcast <1 x i32> %496 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %497, ptr addrspace(1) %441), !dbg !17
  %498 = insertelement <1 x i32> undef, i32 %371, i32 0, !dbg !17
  %499 = bitcast <1 x i32> %498 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %499, ptr addrspace(1) %442), !dbg !17
  %500 = insertelement <1 x i32> undef, i32 %386, i32 0, !dbg !17
  %501 = bitcast <1 x i32> %500 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %501, ptr addrspace(1) %443), !dbg !17
  %502 = insertelement <1 x i32> undef, i32 %401, i32 0, !dbg !17
  %503 = bitcast <1 x i32> %502 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %503, ptr addrspace(1) %444), !dbg !17
  %504 = insertelement <1 x i32> undef, i32 %416, i32 0, !dbg !17
  %505 = bitcast <1 x i32> %504 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %505, ptr addrspace(1) %445), !dbg !17
  %506 = insertelement <1 x i32> undef, i32 %372, i32 0, !dbg !17
  %507 = bitcast <1 x i32> %506 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %507, ptr addrspace(1) %446), !dbg !17
  %508 = insertelement <1 x i32> undef, i32 %387, i32 0, !dbg !17
  %509 = bitcast <1 x i32> %508 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %509, ptr addrspace(1) %447), !dbg !17
  %510 = insertelement <1 x i32> undef, i32 %402, i32 0, !dbg !17
  %511 = bitcast <1 x i32> %510 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %511, ptr addrspace(1) %448), !dbg !17
  %512 = insertelement <1 x i32> undef, i32 %417, i32 0, !dbg !17
  %513 = bitcast <1 x i32> %512 to i32, !dbg !17
  call void asm sideeffect "st.global.b32 [ $1 + 0 ], { $0 };", "r,l"(i32 %513, ptr addrspace(1) %449), !dbg !17
  ret void, !dbg !18
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #1

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.bar.warp.sync(i32) #2

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) #2

attributes #0 = { "nvvm.reqntid"="32" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent nocallback nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "kernel.ttgir", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
!4 = distinct !DISubprogram(name: "kernel", linkageName: "kernel", scope: !1, file: !1, line: 5, type: !5, scopeLine: 5, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !9, !9}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!11 = !DILocation(line: 7, column: 10, scope: !4)
!12 = !DILocation(line: 9, column: 10, scope: !4)
!13 = !DILocation(line: 10, column: 10, scope: !4)
!14 = !DILocation(line: 12, column: 10, scope: !4)
!15 = !DILocation(line: 13, column: 10, scope: !4)
!16 = !DILocation(line: 16, column: 10, scope: !4)
!17 = !DILocation(line: 17, column: 5, scope: !4)
!18 = !DILocation(line: 18, column: 5, scope: !4)
