#include "exec/simt/Trace.h"
#include "tests/exec/simt/llvm/Llir.h"
#include "tests/exec/simt/nvidia/ClusterKernels.h"

#include <gmock/gmock.h>

namespace trisect::simt::test {
namespace {

using enum FaultKind;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::optional<Fault> faultOf(const std::string &body, BlockOrder order = BlockOrder::Forward) {
  return runKernel(clusterKernel(body), {.stepLimit = 1'000'000, .order = order}).fault;
}

Fault expectFault(const std::string &body, FaultKind kind, const std::string &message) {
  std::optional<Fault> fault = faultOf(body);
  if (!fault) {
    ADD_FAILURE() << "no fault in\n" << body;
    return {};
  }
  EXPECT_EQ(fault->kind, kind) << fault->message;
  EXPECT_THAT(fault->message, HasSubstr(message)) << body;
  return *fault;
}

TEST(Clusters, NeedEachPartOfAnExchangeWhicheverCtaRunsFirst) {
  for (const auto &[name, body] : exchanges())
    for (BlockOrder order : {BlockOrder::Forward, BlockOrder::Backward}) {
      std::optional<Fault> fault = faultOf(body, order);
      EXPECT_FALSE(fault) << name << ": " << fault->message;
      for (size_t open = 0; (open = body.find('<', open)) != body.npos; ++open) {
        std::string cut = body.substr(0, open) + body.substr(body.find('>', open));
        EXPECT_TRUE(faultOf(cut, order)) << cut;
      }
    }
}

TEST(Clusters, ARelaxedBarrierOrdersNoDataAndARaceNamesBothCtas) {
  Fault fault = expectFault(R"(
      st.shared.u64 [%mine], %d0; fence.mbarrier_init.release.cluster; RELAXED
      ld.shared::cluster.u64 %d1, [%theirs]; SYNC)",
                            Race, "of the shared memory of CTA 0, which thread 32 of CTA 0 writes");
  EXPECT_THAT(fault.message, HasSubstr("no cluster barrier"));
  EXPECT_EQ(describe(fault.block, fault.culprit.thread, fault.culprit.cta),
            "block 0, CTA 1, thread 32");
  EXPECT_EQ(fault.other->cta, 0u);
}

TEST(Clusters, AReadThatOvertakesAWriteIsARaceAndNotAnUndefinedValue) {
  expectFault(R"(st.shared.u32 [%mine+512], 0; SYNC setp.eq.u32 %p0, %rank, 0; @%p0 bra read;
      mov.u32 %r0, 0; delay: add.u32 %r0, %r0, 1; setp.lt.u32 %p0, %r0, 500; @%p0 bra delay;
      st.shared.u64 [%mine], %d0; bra end;
      read: ld.shared::cluster.u64 %d1, [%theirs]; st.global.u64 [%out], %d1; end: SYNC)",
              Race, "of CTA 0 reads");
}

TEST(Clusters, AtomicsNeedTheScopeOfTheCluster) {
  expectFault(R"(st.shared.u32 [%mine], 0; SYNC red.relaxed.cta.shared.add.u32 [%mine], 1;
      red.relaxed.cluster.shared::cluster.add.u32 [%theirs], 1; SYNC)",
              Race, "the scope of one leaves out the other");
}

TEST(Clusters, ACtaMustOutliveTheUseOfItsMemory) {
  expectFault("st.shared.u32 [%mine], 0; SYNC ld.shared::cluster.u32 %r0, [%theirs];", Race,
              "which may have exited");
  expectFault(R"(@%first mbarrier.init.shared.b64 [%bar], 1; SYNC
      @%first st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b32 [%theirs], 1, [%nextBar];
      SYNC)",
              Race, "wait for the copy to land");
}

TEST(Clusters, AnMbarrierMustOutliveAnothersArrival) {
  std::string start = R"(@%first mbarrier.init.shared.b64 [%bar], 1; SYNC
      @%first mbarrier.arrive.relaxed.cluster.shared::cluster.b64 _, [%nextBar];)";
  std::string end = "bar.sync 0; @%first mbarrier.inval.shared.b64 [%bar]; SYNC";
  EXPECT_FALSE(faultOf(start + "WAIT" + end));
  EXPECT_FALSE(faultOf(start + "SYNC" + end));
  expectFault(start + end, Race, "ends an mbarrier that thread 0 of CTA");
}

TEST(Clusters, AnAsyncStoreIsNotInTheAsyncProxy) {
  std::string start = R"(st.shared.u64 [%mine], 0; @%first mbarrier.init.shared.b64 [%bar], 1; SYNC
      @%first mbarrier.arrive.expect_tx.shared.b64 _, [%bar], 512;
      st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.b64 [%theirs], %d0, [%nextBar]; WAIT )";
  std::string end = R"(@%first cp.async.bulk.global.shared::cta.bulk_group [%out], [%mine], 512;
      cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;)";
  EXPECT_FALSE(faultOf(start + "fence.proxy.async;" + end));
  expectFault(start + end, Race, "no fence.proxy.async");
}

TEST(Clusters, StrayAccesses) {
  expectFault("ld.shared.u32 %r0, [%theirs];", Memory, "CTA 1, but can reach only its own");
  expectFault("mapa.shared::cluster.u32 %r0, %mine, 2; st.shared::cluster.u32 [%r0], 0;", Memory,
              "CTA 2, but the cluster has only 2");
  expectFault("ld.shared::cluster.u32 %r0, [%theirs+24576];", Memory,
              "offset 24576 of the shared memory of CTA 1");
  expectFault("SYNC ld.shared::cluster.u64 %d1, [%theirs]; st.global.u64 [%out], %d1; SYNC",
              Uninitialised, "stores an undefined value");
  std::string start = "@%first mbarrier.init.shared.b64 [%bar], 1; SYNC @%first ";
  std::string copy = start + "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes";
  expectFault(copy + " [%theirs], [%in], 16, [%bar];", Memory, "signals an mbarrier of CTA 0");
  expectFault(copy + ".multicast::cluster [%mine], [%in], 16, [%bar], 5;", Memory,
              "multicasts to CTA 2");
  expectFault(start + "mbarrier.test_wait.parity.shared::cluster.b64 %p0, [%nextBar], 0;", Memory,
              "can reach only its own");
}

TEST(Clusters, TheBarrierWaitsForEveryThreadThatHasNotExited) {
  EXPECT_FALSE(faultOf("setp.ge.u32 %p0, %t, 40; @%p0 ret; SYNC SYNC"));
  EXPECT_FALSE(faultOf("@%first bra other; SYNC ret; other: SYNC"));
  expectFault("setp.ge.u32 %p0, %t, 32; @%p0 bar.sync 0; SYNC", Deadlock,
              "at which thread 32 of CTA 0 never arrives");
  expectFault("barrier.cluster.arrive; SYNC", Deadlock, "again");
}

TEST(Clusters, TakeTheirShapeFromTheKernelOrTheCase) {
  Kernel kernel{.body = R"(mov.u32 %r0, %cluster_ctarank; mov.u32 %r1, %ctaid.y;
      mov.u32 %r2, %cluster_ctaid.x; mov.u32 %r3, %nctaid.y; ld.param.u64 %out, [out];
      mad.wide.u32 %out, %r0, 8, %out; st.global.v4.u8 [%out], {%r0, %r1, %r2, %r3};)",
                .outputs = 4};
  Case kase = kernel.toCase();
  std::string &text = kase.compiled.stages[Stage::Ptx].text;
  text.insert(text.find('{'), ".reqnctapercluster 2, 2 ");
  EXPECT_EQ(runCase(kase, Stage::Ptx).out, (Words{0x2000000, 0x2010001, 0x2000102, 0x2010103}));
  kase.compiled.numCtas = 2;
  EXPECT_THAT([&] { runCase(kase, Stage::Ptx); }, ThrowsMessage<BadInput>(HasSubstr("of 4 CTAs")));
  kase.target = "sm_80";
  EXPECT_THAT([&] { runCase(kase, Stage::Ptx); },
              ThrowsMessage<BadInput>(HasSubstr("no clusters")));
}

TEST(Clusters, TakeOverTheWorkOfThoseThatTheyCancel) {
  // Each stores its own index, plus one, in the words of every cluster whose work it does.
  Kernel kernel = clusterKernel(R"(.reg .b128 %answer;
      @%first mbarrier.init.shared.b64 [%bar], 1; mov.u32 %r0, %clusterid.x; add.u32 %r0, %r0, 1;
      sub.u32 %r1, %block, %rank; mov.u32 %r2, 0; setp.eq.and.u32 %p1, %rank, 0, %first;
      work: add.u32 %r1, %r1, %rank; sub.s32 %r1, %r1, %block; mad.wide.s32 %d1, %r1, 512, %out;
      st.global.u32 [%d1], %r0; @%first mbarrier.arrive.expect_tx.shared.b64 _, [%bar], 16; SYNC
      @%p1 clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.multicast::cluster::all.b128
          [%smem], [%bar];
      spin: mbarrier.try_wait.parity.shared.b64 %p0, [%bar], %r2; @!%p0 bra spin; xor.b32 %r2, %r2, 1;
      ld.shared.v2.b64 {%d2, %d3}, [%smem]; mov.b128 %answer, {%d2, %d3};
      clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 %p0, %answer;
      @%p0 clusterlaunchcontrol.query_cancel.get_first_ctaid::x.b32.b128 %r1, %answer;
      fence.proxy.async; bar.sync 0; @%p0 bra work;)");
  kernel.blocks = 6;
  kernel.in.clear();
  Words out = outputOf(kernel);
  for (size_t word = 0; word < out.size(); ++word)
    ASSERT_EQ(out[word], word / 128 < 4 ? 1 : 5) << word;
}

/// CTA 0 stores what CTA 1 has in its shared memory.
Case llirCase(const std::string &between) {
  Case kase = caseOf(R"(
      %rank = call i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank()
      %value = add i32 %rank, 40
      %mine = getelementptr inbounds i32, ptr addrspace(3) @memory, i32 %t
      store i32 %value, ptr addrspace(3) %mine
      )" + between + R"(
      call void @llvm.nvvm.barrier.cluster.wait.aligned()
      %base = call ptr addrspace(7) @llvm.nvvm.mapa.shared.cluster(ptr addrspace(3) @memory, i32 1)
      %theirs = getelementptr inbounds i32, ptr addrspace(7) %base, i32 %t
      %generic = addrspacecast ptr addrspace(7) %theirs to ptr
      %near = load i32, ptr addrspace(7) %theirs
      %far = load i32, ptr %generic
      %owner = call i32 @llvm.nvvm.getctarank(ptr %generic)
      %twice = add i32 %near, %far
      %sum = add i32 %twice, %owner
      store i32 %sum, ptr addrspace(1) %out
      call void @llvm.nvvm.barrier.cluster.arrive.relaxed()
      call void @llvm.nvvm.barrier.cluster.wait())",
                     R"(@memory = addrspace(3) global [32 x i32] undef
      declare i32 @llvm.nvvm.read.ptx.sreg.cluster.ctarank()
      declare ptr addrspace(7) @llvm.nvvm.mapa.shared.cluster(ptr addrspace(3), i32)
      declare i32 @llvm.nvvm.getctarank(ptr)
      declare void @llvm.nvvm.barrier.cluster.arrive()
      declare void @llvm.nvvm.barrier.cluster.arrive.relaxed()
      declare void @llvm.nvvm.barrier.cluster.arrive.relaxed.aligned()
      declare void @llvm.nvvm.barrier.cluster.wait()
      declare void @llvm.nvvm.barrier.cluster.wait.aligned()
      declare void @llvm.nvvm.fence.sc.cluster()
      declare void @llvm.nvvm.fence.release.sync_restrict.space.cta.scope.cluster())");
  kase.compiled.numCtas = 2;
  return kase;
}

TEST(Clusters, RunInLlvmIr) {
  const std::string relaxed = "call void @llvm.nvvm.barrier.cluster.arrive.relaxed.aligned()";
  Result result = runCase(llirCase("call void @llvm.nvvm.barrier.cluster.arrive()"), Stage::Llir);
  EXPECT_FALSE(result.fault);
  EXPECT_EQ(result.out[5], 83u);
  EXPECT_TRUE(runCase(llirCase(relaxed), Stage::Llir).fault);
  for (const char *fence : {"sc.cluster", "release.sync_restrict.space.cta.scope.cluster"}) {
    Case kase = llirCase(fmt::format("call void @llvm.nvvm.fence.{}()\n{}", fence, relaxed));
    EXPECT_FALSE(runCase(kase, Stage::Llir).fault) << fence;
  }
}

TEST(Clusters, ATraceFollowsAValueIntoAnotherCta) {
  for (const auto &[name, body] : exchanges()) {
    if (name != "Loads" && name != "AsyncStores" && name != "BulkCopies")
      continue;
    Case kase = clusterKernel(body).toCase();
    Launch launch(kase);
    uint64_t in = launch.addressOf(kase.arguments[0]), out = launch.addressOf(kase.arguments[1]);
    Slice found = slice(*decodeCase(kase, Stage::Ptx), launch, {}, {out + 24, 8});
    ASSERT_FALSE(found.values.empty());
    EXPECT_EQ(found.values.back().cta, 0u) << name;
    EXPECT_EQ(found.values.front().cta, 1u) << name;
    EXPECT_EQ(found.values.front().thread, 3u) << name;
    EXPECT_EQ(found.values.front().address, in + 512 + 24) << name;
  }
}

} // namespace
} // namespace trisect::simt::test
