#include "corpus/Case.h"
#include "corpus/Values.h"
#include "support/Error.h"
#include "tests/corpus/Npy.h"
#include "tests/support/Matchers.h"

#include <gmock/gmock.h>

namespace trisect {
namespace {

using enum ScalarType;
using testing::ElementsAre;
using testing::HasSubstr;

Array arrayOf(ScalarType type, const std::vector<long double> &values) {
  Array array = Array::zeros(type, {static_cast<int64_t>(values.size())});
  for (size_t i = 0; i < values.size(); ++i)
    array.setBits(i, bitsOfValue(type, values[i]));
  return array;
}

class Folder : public testing::Test {
protected:
  void SetUp() override { writeNpy(path("x.npy"), arrayOf(F32, {1, 2, 3, 4})); }

  fs::path path(const std::string &name = "") const { return folder.path() / "case" / name; }

  Case read(const std::string &arguments, const std::string &rest = "") const {
    writeFile(path("case.json"), R"({"format": 1, "kernel": "k", "target": "sm_90a", "grid": [3], )"
                                 R"("args": [)" +
                                     arguments + "]" + rest + "}");
    return readCase(path());
  }

  Case rewritten(const Case &kase) const {
    writeCase(folder.path() / "copy", kase);
    return readCase(folder.path() / "copy");
  }

  void expectRefused(const std::string &arguments, const std::string &rest,
                     const std::string &message) const {
    EXPECT_THAT([&] { read(arguments, rest); }, throwsBadInput(message));
  }

  void expectBadNpy(const std::string &contents, const std::string &message) const {
    writeFile(path("bad.npy"), contents);
    EXPECT_THAT([&] { readNpy(path("bad.npy"), F32); }, throwsBadInput("bad.npy: " + message));
  }

  const std::string x = R"({"name": "x", "type": "*fp32", "data": "x.npy"})";
  TemporaryFolder folder;
};

TEST_F(Folder, ScalarsSurviveARoundTrip) {
  Case kase = rewritten(read(R"({"name": "a", "type": "i8", "value": -128},
      {"name": "b", "type": "u64", "value": 18446744073709551615},
      {"name": "c", "type": "fp32", "value": "-inf"}, {"name": "d", "type": "fp16", "value": "nan"},
      {"name": "e", "type": "fp64", "value": 0.1}, {"name": "f", "type": "i1", "value": true},
      {"name": "g", "type": "fp32", "value": -0.0})"));
  std::vector<uint64_t> bits;
  for (const Argument &argument : kase.arguments)
    bits.push_back(argument.bits);
  EXPECT_THAT(bits,
              ElementsAre(0x80, UINT64_MAX, 0xff800000, 0x7fff, 0x3fb999999999999a, 1, 0x80000000));
  EXPECT_EQ(kase.grid, (Dim3{3, 1, 1}));
  EXPECT_EQ(kase.computeCapability(), 90U);
}

TEST_F(Folder, ViewsTuplesAndConstexprsSurviveARoundTrip) {
  Case kase = rewritten(read(R"({"name": "t", "type": "tuple", "items": [
        {"name": "v", "type": "*i8", "view_of": "x", "offset": 4},
        {"name": "T", "type": "constexpr", "value": {"dtype": "fp16"}}]}, )" +
                             x));
  std::vector<const Argument *> passed = kase.passedArguments();
  ASSERT_EQ(passed.size(), 2U);
  EXPECT_EQ(passed[0]->bufferName(), "x");
  EXPECT_EQ(passed[0]->offset, 4U);
  EXPECT_EQ(*passed[1]->data, arrayOf(F32, {1, 2, 3, 4}));
  EXPECT_EQ(kase.arguments[0].items[1].constant, R"({"dtype":"fp16"})");
}

TEST_F(Folder, DescriptorsAndStagesSurviveARoundTrip) {
  writeFile(path("k.ptx"), "text");
  Case kase = rewritten(read(
      R"({"name": "d", "type": "tensordesc<fp32[2,4]>", "data": "x.npy", "shape": [1, 4],
          "strides": [4, 1], "padding": "nan"})",
      R"(, "options": {"num_warps": 8}, "compiled": {"triton": "3.6.0", "shared": 64,
          "tensor_maps": [{"swizzle": 32, "box": [2, 4]}], "stages": {"ptx": "k.ptx"}})"));
  EXPECT_EQ(kase.arguments[0].typeName(), "tensordesc<fp32[2,4]>");
  EXPECT_THAT(kase.arguments[0].descriptor.strides, ElementsAre(4, 1));
  EXPECT_TRUE(kase.arguments[0].descriptor.padsWithNan);
  EXPECT_EQ(kase.compiled.tensorMaps.at(0).swizzleBytes, 32U);
  EXPECT_EQ(kase.compiled.sharedBytes, 64U);
  EXPECT_EQ(kase.compiled.stages.at(Stage::Ptx).text, "text");
  EXPECT_EQ(kase.numWarps(), 8U);
}

TEST_F(Folder, AnExpectedAnswerKeepsItsOwnType) {
  Array answer = arrayOf(F64, {0.1, 2, 3, 4});
  writeNpy(path("answer.npy"), answer);
  Case kase = rewritten(read(x, R"(, "expect": {"rtol": 0.5, "buffers": {"x": "answer.npy"}})"));
  EXPECT_EQ(*kase.expect->buffers.at("x"), answer);
  EXPECT_EQ(kase.expect->rtol, 0.5);
  expectRefused(x, R"(, "observed": {"buffers": {"x": "answer.npy"}})",
                "'<f8', but fp32 needs '<f4'");
}

TEST_F(Folder, ErrorsNameTheFieldAndTheCause) {
  expectRefused(R"({"name": "n", "type": "i8", "value": 200})", "",
                "case.json: args[0].value: expected an integer from -128 to 127");
  expectRefused(R"({"name": "n", "type": "i7", "value": 0})", "", "args[0].type: 'i7' is not one");
  expectRefused(R"({"name": "n", "type": "i32"})", "", R"(args[0]: "value" is missing)");
  expectRefused(R"({"name": "n", "type": "i32", "value": 8, "divisibility": 16})", "",
                "a multiple of");
  expectRefused(x + "," + x, "", "two arguments are named 'x'");
  expectRefused(R"({"name": "v", "type": "*i8", "view_of": "w"})", "", "no argument named 'w'");
  expectRefused(x + R"(, {"name": "v", "type": "*i8", "view_of": "x", "offset": 17})", "",
                "only 16 bytes");
  expectRefused(R"({"name": "../n", "type": "i32", "value": 0})", "", "a parameter's name");
  expectRefused(x, R"(, "compiled": {"stages": {"sass": "x.npy"}})", "compiled.stages.sass");
  expectRefused(x, R"(, "python": "absent.py")", "there is no file 'absent.py'");
  expectRefused(x, ",", "line 1");
  writeNpy(path("short.npy"), arrayOf(F32, {1}));
  expectRefused(x, R"(, "expect": {"buffers": {"x": "short.npy"}})", "has 1 elements");
}

TEST_F(Folder, ANewerFormatIsRefused) {
  writeFile(path("case.json"), R"({"format": 2})");
  EXPECT_THAT([&] { readCase(path()); }, throwsBadInput("needs a newer one"));
}

TEST_F(Folder, PathsMayNotLeaveTheFolder) {
  fs::path outside = folder.path() / "outside.py";
  writeFile(outside, "");
  fs::create_symlink(outside, path("link.py"));
  for (const std::string &name :
       {std::string("../outside.py"), outside.string(), std::string("link.py")})
    expectRefused(x, R"(, "python": ")" + name + '"', "leaves the case's folder");
}

TEST_F(Folder, NpyIsWrittenAsNumPyWritesIt) {
  writeNpy(path("m.npy"), Array::zeros(BF16, {2, 3}));
  std::string contents = readFile(path("m.npy"));
  EXPECT_THAT(contents, HasSubstr("{'descr': '<u2', 'fortran_order': False, 'shape': (2, 3), }"));
  EXPECT_EQ(contents.size(), 128U + 12);
  EXPECT_EQ(readNpy(path("m.npy"), BF16).coordinatesOf(5), "[1,2]");
  EXPECT_EQ(readNumericNpy(path("m.npy"), BF16).type, BF16);
  EXPECT_EQ(readNumericNpy(path("m.npy"), F32).type, U16);
}

TEST_F(Folder, NpyInFortranOrderIsReadByItsIndices) {
  Array columns = arrayOf(I32, {0, 3, 1, 4, 2, 5});
  columns.shape = {2, 3};
  writeNpy(path("m.npy"), columns);
  std::string contents = readFile(path("m.npy"));
  writeFile(path("m.npy"), contents.replace(contents.find("False"), 5, "True "));
  Array rows = arrayOf(I32, {0, 1, 2, 3, 4, 5});
  rows.shape = {2, 3};
  EXPECT_EQ(readNpy(path("m.npy"), I32), rows);
}

TEST_F(Folder, BadNpyIsRefused) {
  std::string good = readFile(path("x.npy"));
  auto edited = [&](const std::string &from, const std::string &to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  expectBadNpy("", "not a .npy file");
  expectBadNpy(good.substr(0, 20), "truncated: the file ends inside its header");
  expectBadNpy(good.substr(0, good.size() - 1), "truncated: its shape needs 16 bytes");
  expectBadNpy(good + "x", "too long");
  expectBadNpy(edited("<f4", ">f4"), "its elements are '>f4'");
  expectBadNpy(edited("shape", "shope"), "its .npy header has no readable 'shape'");
}

TEST(Values, ConversionRoundsAndSaturates) {
  Array floats = arrayOf(F32, {-300, 2.5, 1e6, NAN});
  EXPECT_EQ(converted(floats, I8), arrayOf(I8, {-128, 2, 127, 0}));
  EXPECT_EQ(valueAt(converted(floats, U8), 0), 0);
  EXPECT_EQ(valueAt(converted(floats, F16), 2), 65504);
  EXPECT_EQ(converted(arrayOf(U64, {UINT64_MAX - 1}), U64).bitsAt(0), UINT64_MAX - 1);
}

TEST(Values, ScalarsAreParsedWholeAndInRange) {
  EXPECT_EQ(parseScalar(I8, "-128"), 0x80U);
  EXPECT_EQ(parseScalar(I32, "0x10"), 16U);
  EXPECT_EQ(parseScalar(I32, "010"), 10U);
  EXPECT_EQ(parseScalar(F16, "-inf"), 0xfc00U);
  for (const char *text : {"-129", "256", "1.5", "", "1x"})
    EXPECT_EQ(parseScalar(I8, text), std::nullopt) << text;
  EXPECT_EQ(parseScalar(F32, "1x"), std::nullopt);
}

} // namespace
} // namespace trisect
