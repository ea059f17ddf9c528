#include "compiler/text/GenericMlir.h"

#include "support/Error.h"

#include <gmock/gmock.h>

namespace trisect::text {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Module readKernel(const std::string &body, const std::string &aliases = "") {
  return readGenericMlir({"k.mlir", aliases + R"("builtin.module"() ({
"tt.func"() <{function_type = (i1) -> (), sym_name = "k"}> ({
^bb0(%c: i1):
)" + body + R"(
}) : () -> ()
}) : () -> ()
)"},
                         "k");
}

TEST(GenericMlir, WritesOutAnAliasEachTimeItIsUsed) {
  Module module = readKernel(R"(%x = "my.op"() : () -> tensor<8xi32, #both>)",
                             "#one = #my.one\n#both = #my.pair<#one, #one>\n");
  EXPECT_THAT(printGenericMlir(module), HasSubstr("tensor<8xi32, #my.pair<#my.one, #my.one>>"));
}

TEST(GenericMlir, RefusesAnAliasThatIsDefinedByItself) {
  EXPECT_THAT(
      [] { readKernel(R"("my.op"() {a = #a} : () -> ())", "#a = #my.x<#b>\n#b = #my.x<#a>\n"); },
      ThrowsMessage<BadInput>(HasSubstr("#a is defined by itself")));
}

TEST(GenericMlir, RefusesOpsThatNoVerifierWouldPass) {
  for (const char *op : {R"(%x:2 = "my.op"() : () -> i32)", R"("cf.br"() : () -> ())",
                         R"("cf.cond_br"(%c)[^bb1, ^bb2] : (i1) -> ())",
                         R"("cf.cond_br"(%c)[^bb1, ^bb2]
                            <{operandSegmentSizes = array<i32: 1, 5, 0>}> : (i1) -> ())"})
    EXPECT_THROW(readKernel(op), Unsupported) << op;
}

} // namespace
} // namespace trisect::text
