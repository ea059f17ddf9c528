#include "target/Target.h"

#include "support/Error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace trisect {
namespace {

using enum Chip;
using enum Fp8Flavour;

constexpr Stage nvidiaStages[] = {Stage::Source, Stage::Ttir, Stage::Ttgir,
                                  Stage::Llir,   Stage::Ptx,  Stage::Gpu};
constexpr Stage amdStages[] = {Stage::Source, Stage::Ttir, Stage::Ttgir, Stage::Llir,
                               Stage::Amdgcn};

} // namespace

constexpr Vendor nvidiaVendor{"NVIDIA", "cuda",          nvidiaStages, "nvptx64-nvidia-cuda",
                              "NVPTX",  "nvptx-codegen", Stage::Ptx};
constexpr Vendor amdVendor{
    "AMD", "hip", amdStages, "amdgcn-amd-amdhsa", "AMDGPU", "amdgpu-codegen", Stage::Llir};

namespace {

constexpr const Vendor &nvidia = nvidiaVendor;

constexpr uint64_t kib = 1024;

constexpr Target amd(std::string_view name, uint64_t sharedBytes, unsigned waveSize, Fp8Flavour fp8,
                     Chip cores, bool areItsOwn, bool scales = false) {
  return {.vendor = amdVendor,
          .name = name,
          .processor = name,
          .sharedBytes = sharedBytes,
          .tensorCores = cores,
          .hasOwnTensorCores = areItsOwn,
          .fp8 = fp8,
          .hasMetHardware = false,
          .warpSize = waveSize,
          .hasScaledProducts = scales};
}

/// The limits are from the table of compute capabilities in CUDA's programming guide, and from the
/// table of accelerators in ROCm's documentation.
constexpr Target targets[] = {
    {nvidia, "sm_70", 70, "sm_70", 96 * kib, Ampere, false, None, 84},
    {nvidia, "sm_72", 72, "sm_72", 96 * kib, Ampere, false, None, 84},
    {nvidia, "sm_75", 75, "sm_75", 64 * kib, Ampere, false, None, 84},
    {nvidia, "sm_80", 80, "sm_80", 163 * kib, Ampere, true, None, 84},
    {nvidia, "sm_86", 86, "sm_86", 99 * kib, Ampere, true, None, 84},
    {nvidia, "sm_87", 87, "sm_87", 163 * kib, Ampere, true, None, 84},
    {nvidia, "sm_89", 89, "sm_89", 99 * kib, Ampere, true, Ocp, 84},
    {nvidia, "sm_90", 90, "sm_90a", 227 * kib, Hopper, true, Ocp, 84, true, 16},
    {nvidia, "sm_100", 100, "sm_100a", 227 * kib, Blackwell, true, Ocp, 86, false, 16, 512},
    {nvidia, "sm_101", 101, "sm_101a", 227 * kib, Blackwell, false, Ocp, 86, false, 16, 512},
    {nvidia, "sm_103", 103, "sm_103a", 227 * kib, Blackwell, false, Ocp, 88, false, 16, 512},
    {nvidia, "sm_110", 110, "sm_110a", 227 * kib, Blackwell, false, Ocp, 90, false, 16, 512},
    {nvidia, "sm_120", 120, "sm_120a", 99 * kib, RtxBlackwell, true, Ocp, 87, false, 8},
    {nvidia, "sm_121", 121, "sm_121a", 99 * kib, RtxBlackwell, false, Ocp, 88, false, 8},
    amd("gfx90a", 64 * kib, 64, None, Cdna2, true),
    amd("gfx942", 64 * kib, 64, Fnuz, Cdna3, true),
    amd("gfx950", 160 * kib, 64, Ocp, Cdna3, false, true),
    amd("gfx1100", 64 * kib, 32, None, Cdna3, false),
    amd("gfx1101", 64 * kib, 32, None, Cdna3, false),
    amd("gfx1102", 64 * kib, 32, None, Cdna3, false),
    amd("gfx1150", 64 * kib, 32, None, Cdna3, false),
    amd("gfx1151", 64 * kib, 32, None, Cdna3, false),
    amd("gfx1200", 64 * kib, 32, Ocp, Cdna3, false),
    amd("gfx1201", 64 * kib, 32, Ocp, Cdna3, false),
    amd("gfx1250", 320 * kib, 32, Ocp, Cdna3, false, true),
};

/// Products, by a whole word of the name that the driver gives them.
constexpr std::pair<std::string_view, Chip> products[] = {
    {"H100", Hopper},
    {"H200", Hopper},
    {"H20", Hopper},
    {"H800", Hopper},
    {"GH200", Hopper},
    {"B100", Blackwell},
    {"B200", Blackwell},
    {"GB200", Blackwell},
    {"B300", Blackwell},
    {"GB300", Blackwell},
    {"5060", RtxBlackwell},
    {"5070", RtxBlackwell},
    {"5080", RtxBlackwell},
    {"5090", RtxBlackwell},
    {"GB10", RtxBlackwell},
    // Only the RTX PRO cards have this word in their names.
    {"Blackwell", RtxBlackwell}};

} // namespace

Stage Vendor::after(Stage stage) const {
  auto next = std::ranges::upper_bound(stages, stage);
  return next == stages.end() ? stage : *next;
}

const Vendor *vendorOfCodegen(std::string_view pass) {
  for (const Vendor *vendor : {&nvidiaVendor, &amdVendor})
    if (pass == vendor->codegenPass)
      return vendor;
  return nullptr;
}

uint64_t Target::sharedBytesOnAnyGpu() const {
  uint64_t most = sharedBytes;
  // The driver assembles PTX for any later GPU.
  for (const Target &later : targets)
    if (!isAmd() && later.architecture >= architecture)
      most = std::max(most, later.sharedBytes);
  return most;
}

bool isTargetName(std::string_view name) {
  llvm::StringRef rest = name;
  return (rest.consume_front("sm_") || rest.consume_front("gfx")) && !rest.empty() &&
         llvm::isDigit(rest.front()) && llvm::all_of(rest, llvm::isHexDigit);
}

std::span<const Target> modelledTargets() { return targets; }

const Target &targetNamed(std::string_view name) {
  for (const Target &target : targets)
    if (name == target.name || name == target.processor)
      return target;
  if (!isTargetName(name))
    throw BadInput({}, fmt::format("the target '{}' is not like sm_80, sm_90a or gfx942", name));
  throw Unsupported({}, fmt::format("the target {}, of which trisect has no model", name));
}

std::optional<Chip> chipOfDevice(std::string_view device) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(device, words, " -");
  for (const auto &[product, chip] : products)
    if (llvm::is_contained(words, llvm::StringRef(product)))
      return chip;
  return std::nullopt;
}

} // namespace trisect
