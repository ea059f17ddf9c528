// What people have decided about findings, in a text file that is made to be checked in:
//
//   issue crash-llir-5f3a9c10d2e4 https://github.com/triton-lang/triton/issues/1
//   note  crash-llir-5f3a9c10d2e4 Only with one warp.
//   merge crash-llir-5f3a9c10d2e4 diverges-llir-0b1c2d3e4f50
//   mute  "v1:crash:llir:convert-triton-gpu-to-llvm:SIGSEGV" No kernel of ours has that layout.
#pragma once

#include "oracle/Verdict.h"
#include "support/Files.h"

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <vector>

namespace trisect {

/// A short name for a signature, such as `crash-llir-5f3a9c10d2e4`.
std::string findingId(Verdict verdict, Stage stage, std::string_view signature);

/// What the file says of one cause.
struct Remarks {
  /// Whether any line is about it.
  bool isTriaged = false;
  /// A muted cause fails no run.
  bool isMuted = false;
  std::vector<std::string> issues, notes;

  void add(const Remarks &other);
  /// In one line, such as `muted; https://…; Only with one warp.` Empty if there are none.
  std::string text() const;
};

nlohmann::ordered_json toJson(const Remarks &remarks);

class Triage {
public:
  /// The file that a folder may have.
  static constexpr const char *usualName = "triage.txt";

  Triage() = default;
  /// Throws BadInput, naming the line.
  explicit Triage(const NamedText &file);
  /// Reads the file that is named, or else the folder's own, if it has one.
  static Triage find(const std::optional<std::string> &named, const fs::path &folder);

  /// The same for all signatures that the file merges, and for no others.
  uint64_t causeOf(std::string_view signature) const;
  /// Those on the signature, and on all that are merged with it.
  Remarks remarksOn(std::string_view signature) const;

private:
  uint64_t leaderOf(uint64_t key) const;

  /// These are by the number that ends an id.
  std::map<uint64_t, Remarks> remarks;
  std::map<uint64_t, uint64_t> mergedInto;
};

} // namespace trisect
