#include "tests/exec/simt/llvm/Llir.h"
#include "exec/simt/Trace.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

namespace trisect::simt::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Llir, Operations) {
  const std::tuple<std::string, std::string, uint64_t> examples[] = {
      {"i8", "sdiv i8 -7, 2", 0xfd},
      {"i24", "ashr i24 -256, 4", 0xfffff0},
      {"i1", "icmp slt i3 -1, 1", 1},
      {"i1", "icmp uge i64 1, -1", 0},
      {"i1", "fcmp ult half 0xH7E00, 0xH0000", 1},
      {"i32", "sext i1 true to i32", 0xffffffff},
      {"<2 x i16>", "mul <2 x i16> <i16 256, i16 3>, <i16 257, i16 5>", 0x000f0100},
      {"i8", "bitcast <8 x i1> <i1 1, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 1> to i8", 0x85},
      {"<2 x i8>",
       "shufflevector <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>, <2 x i32> <i32 3, i32 0>",
       0x0104},

      {"i16", "extractvalue {i8, [2 x i16]} {i8 1, [2 x i16] [i16 2, i16 3]}, 1, 1", 3},
      {"float", "fneg float 0x7FF8000000000000", 0xffc00000},
      {"float", "frem float 7.5, -2.0", 0x3fc00000},
      {"half", "fptrunc double 0x3FF0020000000001 to half", 0x3c01},
      {"bfloat", "sitofp i8 -3 to bfloat", 0xc040},
      {"i8", "fptosi float -2.75 to i8", 0xfe},
      {"float", "fadd float f0x3F800000, 1.0", 0x40000000},
      {"i32", "freeze i32 poison", 0},
      {"float", "call float @llvm.convert.from.fp16.f32(i16 15360)", 0x3f800000},
      {"i64", "ptrtoint ptr getelementptr ({i8, i32}, ptr null, i32 2, i32 1) to i64", 20},
      {"i8", "call i8 @llvm.sadd.sat.i8(i8 100, i8 100)", 0x7f},
      {"i8", "call i8 @llvm.usub.sat.i8(i8 1, i8 2)", 0},
      {"i16", "call i16 @llvm.fshl.i16(i16 1, i16 -32768, i16 17)", 3},
      {"i8", "call i8 @llvm.cttz.i8(i8 0, i1 false)", 8},
      {"i32", "call i32 @llvm.bswap.i32(i32 258)", 0x02010000},
      {"i2", "call i2 @llvm.scmp.i2.i8(i8 -1, i8 1)", 3},
      {"i8", "call i8 @llvm.fptosi.sat.i8.f32(float 300.0)", 0x7f},
      {"float", "call float @llvm.round.f32(float 2.5)", 0x40400000},
      {"float", "call float @llvm.maximum.f32(float -0.0, float 0.0)", 0},
      {"i1", "call i1 @llvm.is.fpclass.f32(float -0.0, i32 32)", 1},
      {"<3 x i1>", "xor <3 x i1> <i1 1, i1 0, i1 0>, <i1 0, i1 0, i1 1>", 5},
      {"i8",
       "call i8 @llvm.experimental.vector.extract.last.active.v3i8(<3 x i8> <i8 1, i8 2, i8 3>, "
       "<3 x i1> <i1 1, i1 1, i1 0>, i8 4)",
       2},
      {"i32", "call i32 @llvm.vector.reduce.smin.v2i32(<2 x i32> <i32 -4, i32 3>)", 0xfffffffc},
  };
  for (const auto &[type, operation, result] : examples)
    EXPECT_EQ(valueOf(type, "%r = " + operation), result) << operation;
  EXPECT_EQ(
      valueOf("i32", R"(%v = insertelement <4 x i32> <i32 1, i32 2, i32 0, i32 4>, i32 %t, i32 2
                              %w = bitcast <4 x i32> %v to i128
                              %s = lshr i128 %w, 48
                              %r = trunc i128 %s to i32)"),
      0x50000u);
  EXPECT_EQ(valueOf("i8", "%i = and i32 %t, 1\n%r = extractelement <2 x i8> <i8 4, i8 9>, i32 %i"),
            9u);
}

TEST(Llir, LoadsAVectorOfBitsThatEndsInsideAByte) {
  EXPECT_EQ(valueOf("i9", "store i16 -171, ptr addrspace(1) %in\n"
                          "%v = load <9 x i1>, ptr addrspace(1) %in, align 2\n"
                          "%r = bitcast <9 x i1> %v to i9"),
            0x155);
}

TEST(Llir, WideIntegers) {
  auto topOf = [](const std::string &type, const std::string &operation, unsigned shift) {
    return valueOf("i64", fmt::format("%w = {1}\n%s = ashr {0} %w, {2}\n%r = trunc {0} %s to i64",
                                      type, operation, shift));
  };
  EXPECT_EQ(topOf("i128", "mul i128 18446744073709551615, 18446744073709551615", 64), ~uint64_t{1});
  EXPECT_EQ(topOf("i65", "add i65 18446744073709551615, 3", 1), 0x8000000000000001);
  EXPECT_EQ(topOf("i192", "sub i192 0, 1", 128), ~uint64_t{0});
  EXPECT_EQ(topOf("i70", "shl i70 3, 68", 66), uint64_t(-4));
  EXPECT_EQ(topOf("i96", "sext i8 -2 to i96", 64), ~uint64_t{0});
}

TEST(Llir, NvvmIntrinsics) {
  const std::tuple<std::string, std::string, std::string, uint64_t> examples[] = {
      {"float", "add.rp.ftz.f(float, float)", "float 1.0, float 0x3E00000000000000", 0x3f800001},
      {"float", "fmin.nan.xorsign.abs.f(float, float)", "float -3.0, float 2.0", 0xc0000000},
      {"float", "floor.ftz.f(float)", "float -0.5", 0xbf800000},
      {"i32", "f2i.rn.ftz(float)", "float 2.5", 2},
      {"i32", "d2i.hi(double)", "double 1.0", 0x3ff00000},
      {"<2 x bfloat>", "ff2bf16x2.rn(float, float)", "float 1.0, float 2.0", 0x3f804000},
      {"i32", "shfl.sync.bfly.i32(i32, i32, i32, i32)", "i32 -1, i32 %t, i32 2, i32 31", 7},
      {"i32", "redux.sync.add(i32, i32)", "i32 %t, i32 -1", 496},
      {"float", "redux.sync.fmax.abs.NaN(float, i32)", "float -2.0, i32 -1", 0x40000000},
      {"i16", "ff.to.e2m1x2.rn.satfinite(float, float)", "float 1.0, float -6.0", 0x2f},
      {"<2 x half>", "e2m1x2.to.f16x2.rn(i16)", "i16 47", 0x3c00c600},
      {"i32", "read.ptx.sreg.lanemask.lt()", "", 31},
      {"i32", "read.ptx.sreg.cluster.nctaid.y()", "", 1},
      {"i64", "read.ptx.sreg.gridid()", "", 1},
      {"i32", "barrier0.popc(i32)", "i32 %t", 31},
  };
  for (const auto &[type, declaration, arguments, result] : examples) {
    std::string callee = type + " @llvm.nvvm." + declaration;
    EXPECT_EQ(valueOf(type, "%r = call " + callee.substr(0, callee.find('(') + 1) + arguments + ")",
                      "declare " + callee),
              result)
        << declaration;
  }
}

/// What libdevice declares, in the release that Triton 3.9 has.
TEST(Llir, EveryIntrinsicOfLibdeviceRuns) {
  std::string body, declarations;
  auto add = [&](const std::string &result, const std::string &name, const std::string &operand,
                 size_t arity) {
    std::string callee = fmt::format("{} @llvm.nvvm.{}", result, name);
    declarations +=
        fmt::format("declare {}({})\n", callee, fmt::join(std::vector(arity, operand), ", "));
    body += fmt::format("call {}({})\n", callee,
                        fmt::join(std::vector(arity, operand + " zeroinitializer"), ", "));
  };
  using Arities = std::initializer_list<std::pair<std::string, size_t>>;
  const std::map<std::string, std::string> types{{"f", "float"}, {"d", "double"}, {"i", "i32"},
                                                 {"ui", "i32"},  {"ll", "i64"},   {"ull", "i64"}};
  for (std::string suffix : {".f", ".ftz.f", ".d"}) {
    std::string type = types.at(suffix.substr(suffix.size() - 1));
    for (const auto &[name, arity] :
         Arities{{"add", 2}, {"mul", 2}, {"div", 2}, {"fma", 3}, {"rcp", 1}, {"sqrt", 1}})
      for (std::string rounding : {".rn", ".rz", ".rm", ".rp"})
        add(type, name + rounding + suffix, type, arity);
    for (const auto &[name, arity] : Arities{{"floor", 1},
                                             {"ceil", 1},
                                             {"trunc", 1},
                                             {"round", 1},
                                             {"fmin", 2},
                                             {"fmax", 2},
                                             {"rsqrt.approx", 1}})
      add(type, name + suffix, type, arity);
    for (const auto &[name, arity] : Arities{{"saturate", 1},
                                             {"div.approx", 2},
                                             {"sqrt.approx", 1},
                                             {"sin.approx", 1},
                                             {"cos.approx", 1},
                                             {"lg2.approx", 1}})
      if (type == "float")
        add(type, name + suffix, type, arity);
  }
  for (std::string rounding : {".rn", ".rz", ".rm", ".rp"}) {
    for (std::string integer : {"i", "ui", "ll", "ull"}) {
      for (std::string real : {"f", "d"}) {
        add(types.at(integer), real + "2" + integer + rounding, types.at(real), 1);
        add(types.at(real), integer + "2" + real + rounding, types.at(integer), 1);
      }
      add(types.at(integer), "f2" + integer + rounding + ".ftz", "float", 1);
    }
    for (std::string flushing : {"", ".ftz"})
      add("float", "d2f" + rounding + flushing, "double", 1);
  }
  for (std::string name : {"fabs.f32", "fabs.ftz.f32", "ex2.approx.f32", "ex2.approx.ftz.f32"})
    add("float", name, "float", 1);
  for (const auto &[name, arity] :
       Arities{{"prmt", 3}, {"sad.i", 3}, {"sad.ui", 3}, {"mulhi.i", 2}, {"mulhi.ui", 2}})
    add("i32", name, "i32", arity);
  add("i64", "mulhi.ll", "i64", 2);
  add("i64", "mulhi.ull", "i64", 2);
  add("double", "fabs.f64", "double", 1);
  add("double", "rcp.approx.ftz.d", "double", 1);
  add("double", "lohi.i2d", "i32", 2);
  add("i32", "d2i.lo", "double", 1);
  add("i32", "d2i.hi", "double", 1);
  add("i16", "f2h.rn", "float", 1);
  add("i16", "f2h.rn.ftz", "float", 1);
  EXPECT_FALSE(runLlir(body, declarations).fault);
}

TEST(Llir, AnIntrinsicsNameHasNoWordThatIsPassedOver) {
  std::string name = "llvm.nvvm.mbarrier.arrive.novel.scope.cta.space.cta";
  EXPECT_THAT(
      [&] {
        runLlir("call i64 @" + name + "(ptr addrspace(3) @smem, i32 1)",
                "declare i64 @" + name + "(ptr addrspace(3), i32)");
      },
      ThrowsMessage<Unsupported>(HasSubstr(name)));
}

TEST(Llir, PhisChangeAtOnce) {
  EXPECT_EQ(valueOf("i32", R"(br label %loop
    loop:
      %a = phi i32 [1, %entry], [%b, %loop]
      %b = phi i32 [2, %entry], [%a, %loop]
      %i = phi i32 [0, %entry], [%next, %loop]
      %next = add i32 %i, 1
      %more = icmp ult i32 %i, %t
      br i1 %more, label %loop, label %done
    done:
      %tens = mul i32 %a, 10
      %r = add i32 %tens, %b)"),
            21u);
}

TEST(Llir, CallsGlobalsAndTheStack) {
  EXPECT_EQ(
      valueOf(
          "i16", R"(%slot = alloca i16
                              call void @pick(i32 %t, ptr %slot)
                              %r = load i16, ptr %slot)",
          R"(@table = addrspace(4) constant [2 x {i8, i16}] [{i8, i16} {i8 1, i16 2}, {i8, i16} {i8 3, i16 4}]
    define void @pick(i32 %n, ptr %to) noinline {
      switch i32 %n, label %done [i32 5, label %five]
    five:
      %v = load i16, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i32 6)
      br label %done
    done:
      %w = phi i16 [0, %0], [%v, %five]
      store i16 %w, ptr %to
      ret void
    })"),
      4u);
}

TEST(Llir, AtomicsAndOldBarriers) {
  EXPECT_EQ(valueOf("i32", R"(store i32 100, ptr addrspace(3) @smem
                              call void @llvm.nvvm.barrier0()
                              atomicrmw sub ptr addrspace(3) @smem, i32 2 monotonic
                              call void @llvm.nvvm.barrier0()
                              %r = load i32, ptr addrspacecast (ptr addrspace(3) @smem to ptr))",
                    "declare void @llvm.nvvm.barrier0()"),
            36u);
}

TEST(Llir, EachKindOfAtomic) {
  const std::tuple<std::string, std::string, std::string, uint64_t> examples[] = {
      {"i32", "5", "atomicrmw min ptr addrspace(1) %in, i32 -1 monotonic", 0xffffffff},
      {"i32", "5", "atomicrmw umin ptr addrspace(1) %in, i32 -1 monotonic", 5},
      {"i8", "5", "atomicrmw sub ptr addrspace(1) %in, i8 6 monotonic", 0xff},
      {"i64", "5", "atomicrmw xchg ptr addrspace(1) %in, i64 -1 seq_cst", ~uint64_t{0}},
      {"i32", "5", "atomicrmw uinc_wrap ptr addrspace(1) %in, i32 5 acquire", 0},
      {"i32", "5", "atomicrmw udec_wrap ptr addrspace(1) %in, i32 9 release", 4},
      {"float", "1.0", "atomicrmw fmax ptr addrspace(1) %in, float 2.0 monotonic", 0x40000000},
      {"<2 x half>", "<half 1.0, half 2.0>",
       "atomicrmw fadd ptr addrspace(1) %in, <2 x half> <half 1.0, half 2.0> monotonic",
       0x44004000},
      {"i16", "5", "cmpxchg ptr addrspace(1) %in, i16 5, i16 7 acq_rel monotonic", 7},
      {"i16", "5", "cmpxchg ptr addrspace(1) %in, i16 6, i16 7 acq_rel monotonic", 5},
  };
  for (const auto &[type, initial, operation, result] : examples)
    EXPECT_EQ(valueOf(type, fmt::format("store volatile {0} {1}, ptr addrspace(1) %in\n{2}\n"
                                        "%r = load volatile {0}, ptr addrspace(1) %in",
                                        type, initial, operation)),
              result)
        << operation;
  EXPECT_THAT([] { runLlir("atomicrmw nand ptr addrspace(1) %in, i8 1 monotonic"); },
              ThrowsMessage<Unsupported>(HasSubstr("atomicrmw nand")));
}

TEST(Llir, AFlagOrdersSharedMemoryOnlyIfItIsReleasedAndAcquired) {
  auto faultOf = [](const std::string &storing, const std::string &loading) {
    return runLlir(fmt::format(R"(%data = getelementptr i32, ptr addrspace(3) @smem, i32 1
        %first = icmp eq i32 %t, 0
        br i1 %first, label %give, label %take
      give:
        store i32 7, ptr addrspace(3) %data
        store atomic i32 1, ptr addrspace(3) @smem {}, align 4
        br label %take
      take:
        %flag = load atomic i32, ptr addrspace(3) @smem {}, align 4
        %v = load i32, ptr addrspace(3) %data)",
                               storing, loading))
        .fault;
  };
  EXPECT_FALSE(faultOf("release", "acquire"));
  EXPECT_EQ(faultOf("monotonic", "acquire").value().kind, FaultKind::Race);
  EXPECT_EQ(faultOf("release", "monotonic").value().kind, FaultKind::Race);
}

TEST(Llir, ASliceSaysWhichValuesAreConversions) {
  Case kase = caseOf(R"(%pair = load <2 x half>, ptr addrspace(1) %in
                        %half = extractelement <2 x half> %pair, i32 %t
                        %single = fpext half %half to float
                        %square = fmul float %single, %single
                        store float %square, ptr addrspace(1) %out)");
  Launch launch(kase);
  std::map<std::string, Traits> traits;
  for (const SliceValue &value :
       slice(*decodeCase(kase, Stage::Llir), launch, {}, {launch.addressOf(kase.arguments[1]), 4})
           .values)
    traits[value.site->op] = value.traits;
  EXPECT_TRUE(traits.at("fpext").isConversion);
  EXPECT_FALSE(traits.at("extractelement").isConversion);
  EXPECT_FALSE(traits.at("fpext").isAssociative);
  EXPECT_TRUE(traits.at("fmul").isAssociative);
}

TEST(Llir, RefusesAnotherVendorsModuleByItsTriple) {
  auto runFor = [](const std::string &triple) {
    Case kase = caseOf("");
    kase.compiled.stages[Stage::Llir].text.insert(0, "target triple = \"" + triple + "\"\n");
    return runCase(kase, Stage::Llir);
  };
  EXPECT_FALSE(runFor("nvptx64-nvidia-cuda").fault);
  EXPECT_FALSE(runFor("nvptx-nvidia-cuda").fault);
  EXPECT_THAT([&] { runFor("amdgcn-amd-amdhsa"); },
              ThrowsMessage<Unsupported>(HasSubstr("amdgcn-amd-amdhsa")));
}

TEST(Llir, ATiedInputIsItsOutputsRegister) {
  EXPECT_EQ(
      valueOf("i32", R"(%a = call i32 asm "add.u32 $0, $1, 1; add.u32 $0, $1, 1;", "=r,0"(i32 %t)
                              %b = call i32 asm "shl.b32 $0, $0, 4;", "=r,0"(i32 %a)
                              %r = add i32 %a, %b)"),
      0x77u);
}

TEST(Llir, FaultsHaveTheirLinesInTheTextAndInPython) {
  std::optional<Fault> fault = runLlir(R"(
      ; A comment, and an intrinsic that LLVM would rewrite.
      call void @llvm.nvvm.barrier0()
      %v = load <4 x i32>, ptr addrspace(1) %in, align 16, !dbg !3)",
                                       R"(declare void @llvm.nvvm.barrier0()
      !1 = !DIFile(filename: "kernel.py", directory: "/src")
      !2 = distinct !DISubprogram(file: !1, spFlags: DISPFlagDefinition, unit: !4)
      !3 = !DILocation(line: 12, scope: !2)
      !4 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
      !llvm.dbg.cu = !{!4})")
                                   .fault;
  ASSERT_TRUE(fault);
  EXPECT_THAT(fault->message, HasSubstr("misaligned"));
  EXPECT_EQ(fault->culprit.site.op, "load");
  EXPECT_EQ(fault->culprit.site.line, firstLlirLine + 3);
  EXPECT_EQ(fault->culprit.site.source, (Place{"/src/kernel.py", 12}));
}

TEST(Llir, PoisonAssumptionsAndUnreachableCode) {
  auto kindOf = [](const std::string &body) { return runLlir(body).fault.value().kind; };
  EXPECT_EQ(kindOf("%v = insertelement <2 x i32> poison, i32 %t, i32 0\n"
                   "store <2 x i32> %v, ptr addrspace(1) %out"),
            FaultKind::Uninitialised);
  EXPECT_EQ(kindOf("%c = icmp ult i32 %t, 9\ncall void @llvm.assume(i1 %c)"), FaultKind::Assertion);
  EXPECT_EQ(kindOf("unreachable\nafter:"), FaultKind::Assertion);
}

TEST(Llir, RefusesByNameAndLine) {
  EXPECT_THAT(
      [] {
        runLlir("call void @llvm.nvvm.tcgen05.wait.ld()",
                "declare void @llvm.nvvm.tcgen05.wait.ld()");
      },
      ThrowsMessage<Unsupported>(HasSubstr("test.ll:6: the intrinsic llvm.nvvm.tcgen05.wait.ld")));
  EXPECT_THAT([] { runLlir("%x = fpext float 1.0 to fp128"); },
              ThrowsMessage<Unsupported>(HasSubstr("fp128")));
  EXPECT_THAT([] { runLlir("\n%x = add i32 %t, %nothing"); },
              ThrowsMessage<BadInput>(HasSubstr("test.ll:7: use of undefined value")));
  EXPECT_THAT([] { runLlir("", "!llvm.module.flags = !{!0}\n!0 = !{}"); },
              ThrowsMessage<BadInput>(HasSubstr("not a flag")));
  EXPECT_THAT([] { runLlir("%x = add i32 %x, 1"); },
              ThrowsMessage<BadInput>(HasSubstr("verifier")));
}

} // namespace
} // namespace trisect::simt::test
