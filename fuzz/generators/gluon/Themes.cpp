#include "fuzz/generators/gluon/Themes.h"

namespace trisect::fuzz {
namespace {

bool isAny(const Target &) { return true; }
bool hasPartitions(const Target &target) { return target.architecture >= 90; }
bool hasTensorMemory(const Target &target) { return target.tensorMemoryColumns > 0; }
bool hasClusters(const Target &target) {
  return target.architecture == 90 || hasTensorMemory(target);
}

struct Theme {
  void (*write)(GluonWriter &);
  /// The targets that can run it.
  bool (*needs)(const Target &);
  unsigned percentInClusters = 0;
};

/// By the last digit of the seed.
constexpr Theme themes[10] = {{writeRing, isAny},
                              {writeRing, isAny},
                              {writeRing, hasTensorMemory},
                              {writeRing, hasClusters, 100},
                              {writeSpecialisedRing, hasPartitions},
                              {writeSpecialisedRing, hasClusters, 30},
                              {writeSharedViews, isAny},
                              {writeSharedViews, hasClusters, 100},
                              {writeTensorMemoryViews, hasTensorMemory},
                              {writeTensorMemoryViews, hasTensorMemory, 30}};

} // namespace

void writeGluonKernel(Draft &draft) {
  if (!draft.has(Ability::Gluon))
    throw BadInput({}, fmt::format("the gluon generator needs Triton 3.6 or later, not {}",
                                   draft.setting.abilities.version));
  Theme theme = themes[draft.program.id.seed % std::size(themes)];
  bool lacksViews = theme.write == writeTensorMemoryViews &&
                    (!draft.has(Ability::TensorMemoryViews) || draft.setting.maxDim < 128);
  if (!draft.retarget(theme.needs) || lacksViews)
    theme = themes[0];
  if (draft.has(Ability::GluonClusters))
    draft.mayUseCluster(theme.percentInClusters);
  GluonWriter gl(draft);
  theme.write(gl);
  gl.finish();
}

} // namespace trisect::fuzz
