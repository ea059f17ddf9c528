#pragma once

#include "corpus/Case.h"

namespace trisect {

/// In a cause or a signature, what comes before the op of which the axis analysis claims
/// something false.
inline constexpr std::string_view axisAnalysisCause = "axis-analysis ";

/// A line of the Python, or of some IR, for a report to show.
struct Excerpt {
  Place place;
  std::string text;
};

/// Where a run first goes wrong: the first wrong value, or the access that faults.
struct Origin {
  Dim3 block{};
  std::optional<unsigned> thread;
  /// The output that it was traced back from, such as `y[0,3]`. For a fault, the element of global
  /// memory that it is about, if there is one.
  std::string element;
  bool isFault = false;
  /// The guilty operation: the one that faults, else the one that was compiled wrongly.
  std::string op;
  std::optional<Excerpt> python;
  /// In the last IR that is right, and the first that is wrong.
  std::optional<Excerpt> before, after;
  /// The other access of a race, or what made an undefined value or overflowed; and its Python
  /// line.
  std::optional<Excerpt> other, otherPython;
  std::optional<unsigned> otherThread;
  Dim3 otherBlock{};
  std::string explanation;
  /// The ranks of the two threads' CTAs, in a cluster of several.
  std::optional<unsigned> cta, otherCta;
  /// Whether `op` was seen to fault or to be the first that goes wrong, and not guessed by matching
  /// two runs' values.
  bool isCertain = false;
  /// The part of the compiler that is at fault, where one cause shows in many ops or in many ways:
  /// `axis-analysis arith.divsi`. A signature has it in place of the symptom and the op.
  std::string cause;
  /// For a false claim, the op whose lowering trusted it and so has the wrong code, if known.
  std::optional<Place> misled;

  bool isFalseClaim() const { return cause.starts_with(axisAnalysisCause); }
  /// Of the op in the Python, or else in the last IR that is right.
  std::optional<Place> place() const {
    return python ? python->place : before ? std::optional(before->place) : std::nullopt;
  }
};

} // namespace trisect
