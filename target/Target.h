// What trisect knows of each kind of GPU, as data. To add one, add a row to Target.cpp.
#pragma once

#include "target/Stage.h"

#include <cstdint>
#include <span>
#include <string>

namespace trisect {

/// What the architectures of one vendor share.
struct Vendor {
  std::string_view name;
  /// Triton's own name for its back end.
  std::string_view backend;
  /// The stages that Triton's pipeline has for it, in order.
  std::span<const Stage> stages;
  std::string_view llvmTriple;
  /// LLVM's name for its code generator, and what stands for that as a pass.
  const char *llvmBackEnd, *codegenPass;
  /// The last of the stages that trisect runs on the CPU.
  Stage lastRun;

  /// The stage that comes next. For the last, it is the same.
  Stage after(Stage stage) const;
  /// Whether trisect can launch on its GPUs.
  bool canLaunch() const { return stages.back() == Stage::Gpu; }
};

extern const Vendor nvidiaVendor, amdVendor;

/// Null unless the pass stands for a vendor's code generator.
const Vendor *vendorOfCodegen(std::string_view pass);

/// Whose tensor cores to imitate. It is the GPU's, not the target's: sm_80 code runs on Hopper too.
/// `Blackwell` is the B200's, which have tensor memory, and `RtxBlackwell` the RTX 5090's.
/// `Cdna2` is the MI200's matrix cores, and `Cdna3` the MI300's.
enum class Chip { Ampere, Hopper, Blackwell, RtxBlackwell, Cdna2, Cdna3 };

/// As `--chip` takes them, in the order of `Chip`.
inline constexpr std::array<std::string_view, 6> chipNames{"ampere",        "hopper", "blackwell",
                                                           "rtx-blackwell", "cdna2",  "cdna3"};

/// Which 8-bit floats the hardware converts: the Open Compute Project's, or those with no negative
/// zero and no infinity.
enum class Fp8Flavour { None, Ocp, Fnuz };

struct Target {
  const Vendor &vendor;
  /// Such as `sm_90`.
  std::string_view name;
  /// The number in the name, which is what Triton takes. 0 if the name is not NVIDIA's.
  unsigned architecture;
  /// As LLVM and the assembler name it, with every feature that Triton uses: `sm_90a`.
  std::string_view processor;
  /// The most that one block may have.
  uint64_t sharedBytes;
  Chip tensorCores;
  /// False if `tensorCores` is another generation's, for want of a model.
  bool hasOwnTensorCores;
  Fp8Flavour fp8;
  /// The earliest PTX that has all that Triton writes for it, as 84 for 8.4.
  unsigned ptxVersion;
  /// Whether trisect's model of the instructions has been compared with a GPU that runs them.
  bool hasMetHardware = true;
  /// The most blocks that a cluster may have, if the launch asks for more than the portable 8.
  unsigned blocksInCluster = 1;
  /// Each column has 128 lanes of 32 bits. 0 if there is no tensor memory.
  unsigned tensorMemoryColumns = 0;
  unsigned warpSize = 32;
  unsigned threadsInBlock = 1024;
  /// Whether its tensor cores take block scales.
  bool hasScaledProducts = architecture >= 100;

  bool isAmd() const { return &vendor == &amdVendor; }
  /// The shared memory of the roomiest GPU that runs code for this target.
  uint64_t sharedBytesOnAnyGpu() const;
};

/// Whether it is the name of a GPU's architecture, like `sm_90a` or `gfx942`, modelled or not.
bool isTargetName(std::string_view name);

std::span<const Target> modelledTargets();

/// Throws Unsupported, naming it, if it isn't modelled, and BadInput if it is no target's name.
const Target &targetNamed(std::string_view name);

/// The tensor cores of the GPU that a driver calls by this name, if trisect knows it.
std::optional<Chip> chipOfDevice(std::string_view device);

} // namespace trisect
