#include "reducer/output/Folder.h"

#include <gtest/gtest.h>

namespace trisect::reducer {
namespace {

TEST(Folder, StartsAgainWhatAnEarlierReleaseKnewByAnotherName) {
  TemporaryFolder root;
  fs::path answers;
  auto claim = [&](const std::string &identity, const std::string &formerIdentity) {
    Folder folder(root.path() / "out", root.path() / "case", nullptr);
    folder.claim(identity, formerIdentity, CommandInputs(), {});
    answers = folder.stateFile("answers");
  };
  claim("old", "old");
  writeFile(answers, "kept");
  claim("old", "old");
  EXPECT_THROW(claim("new", "other"), BadInput);
  EXPECT_EQ(readFile(answers), "kept");

  claim("new", "old");
  EXPECT_FALSE(fs::exists(answers));
  EXPECT_EQ(readFile(answers.parent_path() / "former-answers"), "kept");
  writeFile(answers, "fresh");
  claim("new", "old");
  EXPECT_EQ(readFile(answers), "fresh");
}

} // namespace
} // namespace trisect::reducer
