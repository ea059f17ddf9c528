// The patterns of the PTX manual's chapter on the memory model. The manual asks which values a
// thread may see. Here each passes weak data along the order in question, and asks for a race.
#include "tests/exec/ordering/Litmus.h"

#include "exec/engine/Engine.h"

#include <gmock/gmock.h>

namespace trisect::ordering::test {
namespace {

/// In the order of Placement: each races wherever those before it do.
enum Races { Never, BetweenBlocks, BetweenCtas, Always };

struct Litmus {
  std::string name;
  Races races;
  Threads threads;
};

std::ostream &operator<<(std::ostream &out, const Litmus &test) { return out << test.name; }

const Litmus table[] = {
    // Conflicts.
    {"TwoReads", Never, {"ld x", "ld x"}},
    {"TwoVariables", Never, {"st x 1; ld x", "st y 1; ld y"}},
    {"WriteAndRead", Always, {"st x 1", "ld x"}},
    {"TwoValues", Always, {"st x 1", "st x 2"}},
    {"OneValue", Never, {"st x 1", "st x 1"}},
    {"OneValueReadBack", Never, {"st x 1; ld x", "st x 1; ld x"}},
    {"OneValueOverARead", Always, {"ld x; st x 1", "st x 1"}},
    {"LoadBuffering", Always, {"ld x; st y 1", "ld y; st x 1"}},

    // Moral strength and atomicity.
    {"Atomicity", Never, {"add.relaxed.sys x 1", "add.relaxed.gpu x 1"}},
    {"AtomicityWithANarrowScope", BetweenCtas, {"add.relaxed.cta x 1", "add.relaxed.gpu x 1"}},
    {"AtomicAndWeakRead", Always, {"add.acq_rel.gpu x 1", "ld x"}},
    {"AtomicAndWeakZeroing", Always, {"st x 0; add.relaxed.gpu x 1", "add.relaxed.gpu x 1"}},
    {"ReadReadCoherence", Never, {"st.relaxed.sys x 1", "ld.relaxed.sys x; ld.relaxed.sys x"}},
    {"StoreBuffering",
     Never,
     {"st.relaxed.sys x 1; fence.sc.sys; ld.relaxed.sys y",
      "st.relaxed.sys y 1; fence.sc.sys; ld.relaxed.sys x"}},
    {"WeakStoreBuffering", Always, {"st x 1; fence.sc.sys; ld y", "st y 1; fence.sc.sys; ld x"}},
    {"ObservationOrdersItsOwnWord", Never, {"st.relaxed.gpu x 1", "wait.relaxed.gpu x 1; ld x"}},

    // Message passing.
    {"ReleaseAndAcquire", Never, {"st x 1; st.release.gpu f 1", "wait.acquire.gpu f 1; ld x"}},
    {"ReleaseOfARead", Never, {"ld x; st.release.gpu f 1", "wait.acquire.gpu f 1; st x 1"}},
    {"NoRelease", Always, {"st x 1; st.relaxed.gpu f 1", "wait.acquire.gpu f 1; ld x"}},
    {"NoAcquire", Always, {"st x 1; st.release.gpu f 1", "wait.relaxed.gpu f 1; ld x"}},
    {"WriteAfterTheRelease", Always, {"st.release.gpu f 1; st x 1", "wait.acquire.gpu f 1; ld x"}},
    {"ReadBeforeTheAcquire", Always, {"st x 1; st.release.gpu f 1", "ld x; wait.acquire.gpu f 1"}},
    {"AnotherFlag",
     Always,
     {"st.release.gpu g 1; st x 1; st.release.gpu f 1", "wait.acquire.gpu g 1; ld x"}},
    {"AReleaseThatChangesNothing",
     Always,
     {"add.release.gpu f 1; st x 1; add.release.gpu f 0", "wait.acquire.gpu f 1; ld x"}},
    {"NarrowFlag", BetweenCtas, {"st x 1; st.release.cta f 1", "wait.acquire.cta f 1; ld x"}},

    // Release and acquire patterns that are made with fences.
    {"Fences",
     Never,
     {"st x 1; fence.acq_rel.gpu; st.relaxed.gpu f 1",
      "wait.relaxed.gpu f 1; fence.acq_rel.gpu; ld x"}},
    {"ScFences",
     Never,
     {"st x 1; fence.sc.sys; st.relaxed.sys f 1", "wait.relaxed.sys f 1; fence.sc.sys; ld x"}},
    {"FenceAndAcquire",
     Never,
     {"st x 1; fence.acq_rel.gpu; add.relaxed.gpu f 1", "wait.acquire.gpu f 1; ld x"}},
    {"ReleaseAndFence",
     Never,
     {"st x 1; st.release.gpu f 1", "wait.relaxed.gpu f 1; fence.acq_rel.gpu; ld x"}},
    {"FenceBeforeTheWrite",
     Always,
     {"fence.sc.gpu; st x 1; st.relaxed.gpu f 1", "wait.acquire.gpu f 1; ld x"}},
    {"FenceBeforeTheWait",
     Always,
     {"st x 1; st.release.gpu f 1", "fence.sc.gpu; wait.relaxed.gpu f 1; ld x"}},
    {"NarrowReleasingFence",
     BetweenCtas,
     {"st x 1; fence.acq_rel.cta; st.relaxed.gpu f 1", "wait.acquire.gpu f 1; ld x"}},
    {"NarrowAcquiringFence",
     BetweenCtas,
     {"st x 1; st.release.gpu f 1", "wait.relaxed.gpu f 1; fence.acq_rel.cta; ld x"}},

    // Release sequences, and causality through a third thread.
    {"ReleaseSequence",
     Never,
     {"st x 1; st.release.gpu f 1", "wait.relaxed.gpu f 1; add.relaxed.gpu f 1",
      "wait.acquire.gpu f 2; ld x"}},
    {"AStoreEndsTheSequence",
     Always,
     {"st x 1; st.release.gpu f 1", "wait.relaxed.gpu f 1; st.relaxed.gpu f 2; st.relaxed.gpu g 1",
      "wait.relaxed.gpu g 1; wait.acquire.gpu f 2; ld x"}},
    {"Counter",
     Never,
     {"st x 1; add.release.gpu f 1", "st y 1; add.release.gpu f 1",
      "wait.acquire.gpu f 2; ld x; ld y"}},
    {"Causality",
     Never,
     {"st x 1; st.release.gpu f 1", "wait.acquire.gpu f 1; st.release.gpu g 1",
      "wait.acquire.gpu g 1; ld x"}},
    {"BrokenCausality",
     Always,
     {"st x 1; st.release.gpu f 1", "wait.relaxed.gpu f 1; st.release.gpu g 1",
      "wait.acquire.gpu g 1; ld x"}},
    {"Lock",
     Never,
     {"lock.acquire.gpu l; ld x; st x 1; st.release.gpu l 0",
      "lock.acquire.gpu l; ld x; st x 2; st.release.gpu l 0",
      "lock.acquire.gpu l; ld x; st x 3; st.release.gpu l 0"}},
    {"RelaxedUnlock",
     Always,
     {"lock.acquire.gpu l; st x 1; st.relaxed.gpu l 0",
      "lock.acquire.gpu l; st x 2; st.relaxed.gpu l 0"}},

    // Clusters.
    {"AtomicityInACluster", BetweenBlocks, {"add.relaxed.cluster x 1", "add.relaxed.gpu x 1"}},
    {"FlagOfACluster",
     BetweenBlocks,
     {"st x 1; st.release.cluster f 1", "wait.acquire.cluster f 1; ld x"}},
    {"FencesOfACluster",
     BetweenBlocks,
     {"st x 1; fence.acq_rel.cluster; st.relaxed.gpu f 1",
      "wait.relaxed.gpu f 1; fence.acq_rel.cluster; ld x"}},
    {"NarrowFenceAfterThatOfACluster",
     BetweenCtas,
     {"fence.acq_rel.cluster; st x 1; fence.acq_rel.cta; st.relaxed.gpu f 1",
      "wait.acquire.gpu f 1; ld x"}},
    {"ClusterBarrier",
     BetweenBlocks,
     {"st x 1; arrive.release; pass", "arrive.release; pass; ld x"}},
    {"ClusterBarrierThatOneOnlyArrivesAt",
     BetweenBlocks,
     {"st x 1; arrive.release", "arrive.relaxed; pass; ld x"}},
    {"RelaxedClusterBarrier",
     BetweenCtas,
     {"st x 1; arrive.relaxed; pass", "arrive.release; pass; ld x"}},
    {"FenceAndRelaxedClusterBarrier",
     BetweenBlocks,
     {"st x 1; fence.acq_rel.cluster; arrive.relaxed; pass", "arrive.relaxed; pass; ld x"}},
    {"WriteBetweenTheHalves",
     Always,
     {"arrive.release; st x 1; pass", "arrive.release; pass; ld x"}},
    {"ReadBetweenTheHalves",
     Always,
     {"st x 1; arrive.release; pass", "arrive.release; ld x; pass"}},
};

class Litmuses : public testing::TestWithParam<Litmus> {};

TEST_P(Litmuses, GiveOneAnswerOnBothEnginesInAnyOrder) {
  for (Placement placement : {Placement::Blocks, Placement::Ctas, Placement::Warps}) {
    Case kase = caseOf(GetParam().threads, placement);
    bool races = GetParam().races > static_cast<int>(placement);
    for (const auto &[stage, text] : kase.compiled.stages)
      for (const RunOptions &options :
           {RunOptions{}, {.jobs = 3}, {.order = BlockOrder::Backward}}) {
        SCOPED_TRACE(fmt::format("{} CTAs\n{}", kase.compiled.numCtas, text.text));
        Launch launch(kase);
        std::optional<Fault> fault = runStage(stage, launch, options);
        ASSERT_EQ(fault.has_value(), races) << (fault ? fault->message : "");
        ASSERT_TRUE(!fault || fault->kind == FaultKind::Race) << fault->message;
      }
  }
}

INSTANTIATE_TEST_SUITE_P(Ptx, Litmuses, testing::ValuesIn(table),
                         testing::PrintToStringParamName());

TEST(Races, NameBothBlocksAndTheElement) {
  Case kase = caseOf({"ld a", "st d 1", "ld b", "ld d"}, Placement::Blocks);
  for (Stage stage : {Stage::Ttgir, Stage::Ptx})
    for (unsigned jobs : {1, 4}) {
      Launch launch(kase);
      std::optional<Fault> fault = runStage(stage, launch, {.jobs = jobs});
      ASSERT_TRUE(fault && fault->other && fault->address);
      EXPECT_THAT(fault->message, testing::HasSubstr("reads m[3], which block 1"));
      EXPECT_EQ(fault->block, (Dim3{3, 0, 0}));
      EXPECT_EQ(fault->other->block, (Dim3{1, 0, 0}));
      EXPECT_EQ(launch.memory.elementAt(*fault->address), "m[3]");
    }
}

TEST(Races, AFlagThatIsRaisedTooEarlyIsNotSavedByRaisingItAgain) {
  auto races = [](const std::string &writer, Stage stage, BlockOrder order) {
    Case kase = caseOf({writer, "wait.acquire.gpu f 1; ld x"}, Placement::Blocks);
    Launch launch(kase);
    std::optional<Fault> fault = runStage(stage, launch, {.order = order});
    return fault && fault->kind == FaultKind::Race;
  };
  for (Stage stage : {Stage::Ttgir, Stage::Ptx})
    EXPECT_TRUE(
        races("st.release.gpu f 1; st x 1; st.release.gpu f 1", stage, BlockOrder::Forward));
  EXPECT_TRUE(races("st.release.gpu f 1; st x 1; st.release.gpu f 0; st.release.gpu f 1",
                    Stage::Ttgir, BlockOrder::Backward));
}

TEST(Races, DoNotStopAnUncheckedRun) {
  Case kase = caseOf({"st x 1", "st x 2"}, Placement::Blocks);
  for (Stage stage : {Stage::Ttgir, Stage::Ptx}) {
    Launch launch(kase);
    EXPECT_FALSE(runStage(stage, launch, {.checked = false}));
  }
}

} // namespace
} // namespace trisect::ordering::test
