#include "compiler/drivers/Releases.h"
#include "ingest/Walk.h"
#include "ingest/capture/CaseStore.h"
#include "ingest/capture/Settings.h"
#include "ingest/capture/Tally.h"
#include "ingest/import/Tritonparse.h"
#include "report/Report.h"
#include "tools/SharedFlags.h"

#include <llvm/ADT/StringExtras.h>

namespace trisect {
namespace {

/// For a text that has only Python, on a machine whose python3 has no Triton.
constexpr const char *fallbackRelease = "3.6.0";

/// The file itself, or the traces and output_code.py files under a folder.
Found filesAt(const fs::path &path) {
  if (!fs::is_directory(path))
    return {{path}};
  Found found;
  walk(path, [&](const fs::path &folder) {
    // The traces name the files that they need from there.
    if (folder.filename() == "saved_tensors")
      return false;
    for (const fs::path &entry : entriesOf(folder)) {
      std::string name = entry.filename();
      if (name == "output_code.py" || name.ends_with(".ndjson") || name.ends_with(".ndjson.gz"))
        found.paths.push_back(entry);
      else
        noteIfUnread(entry, {".log", ".clp"}, found);
    }
    return true;
  });
  return found;
}

bool isUsed(const std::string &choice, const Import &import) {
  return std::ranges::any_of(import.launches, [&](const PendingLaunch &launch) {
    Case kase = launch.read().kase;
    return kase.options.contains(choice) ||
           std::ranges::count(kase.arguments, choice, &Argument::name);
  });
}

class ImportCommand final : public Subcommand {
public:
  void declare(Flags &flags) override {
    flags = {
        {"FILE", "", &path,
         "Inductor's output_code.py, a log that quotes it, a tritonparse trace, or a folder", true},
        {"--out", "DIR", &out, "Save each launch here, as a case"},
        {"--check", "", &checks, "Diff each launch"},
        {"--kernel", "GLOB", &kernels, "Import only the kernels of such names"},
        {"--set", "NAME=N", &assignments, "Inductor: a block size, num_warps or num_stages"},
        {"--max-bytes", "SIZE", &maxBytes,
         "Leave out a launch whose buffers take more; by default 256M"},
    };
    tools.declare(flags);
  }

  int run() override {
    if (!out && !checks)
      throw BadInput({}, "there is nothing to do without --out or --check");
    parseSize(maxBytes);
    Import import = readFiles();
    if (out)
      store.emplace(outputPath(*out), "import");
    Toolchain named(tools.options);
    // A launch that has its stages is judged as they are, whatever the others need.
    std::optional<Toolchain> forPython;
    auto toolchainFor = [&](const ImportedLaunch &launch) -> Toolchain & {
      if (tools.options.triton || !launch.kase.compiled.stages.empty())
        return named;
      if (!forPython) {
        ToolchainOptions options = tools.options;
        options.triton = findPythonWithTriton().value_or(fallbackRelease);
        forPython.emplace(options);
      }
      return *forPython;
    };
    if (tools.options.ptxas)
      fmt::print(stderr, "What ptxas makes is not run, so only a crash of it can show.\n");

    for (const auto &[kernel, cause] : import.failures)
      leaveOut(kernel, cause);
    for (const PendingLaunch &pending : import.launches) {
      try {
        ImportedLaunch launch = pending.read();
        take(launch, toolchainFor(launch), import.launches.size() == 1);
      } catch (const Unsupported &error) {
        leaveOut(pending.kernel, error.what());
      } catch (const BadInput &error) {
        // It is that launch's own, and must not keep the others from their verdicts.
        leaveOut(pending.kernel, error.what());
        hasBadInput = true;
      }
    }
    return conclude();
  }

private:
  BlockChoices readChoices() const {
    BlockChoices choices;
    for (const std::string &assignment : assignments) {
      auto [name, value] = splitAssignment("--set", assignment);
      if (!llvm::to_integer(value, choices[name], 10) || choices[name] < 1)
        throw BadInput({"--set"}, fmt::format("'{}' is not a whole number above 0", value));
    }
    return choices;
  }

  Import readFiles() {
    BlockChoices choices = readChoices();
    Found found = filesAt(path);
    for (const std::string &sentence : found.unused)
      fmt::print(stderr, "{}\n", sentence);
    Import all;
    bool hasKernels = false;
    auto add = [&](const Import &more) {
      hasKernels |= !more.launches.empty() || !more.failures.empty();
      for (const PendingLaunch &launch : more.launches)
        if (matchesKernel(kernels, launch.kernel))
          all.launches.push_back(launch);
      for (const auto &failure : more.failures)
        if (failure.first.empty() || matchesKernel(kernels, failure.first))
          all.failures.push_back(failure);
    };
    for (const fs::path &file : found.paths)
      try {
        LineReader lines(file, maxImportedBytes);
        lines.requireNoArchive();
        if (isTritonparseTrace(lines.peek())) {
          traces.read(lines);
          continue;
        }
        Import own = importInductor(lines, choices);
        if (own.launches.empty() && own.failures.empty() && file != path)
          fmt::print(stderr, "{} has no kernel.\n", file.string());
        add(own);
      } catch (const PlacedError &error) {
        if (file == path)
          throw;
        add({.failures = {{"", error.what()}}});
      }
    // Only Inductor's kernels have anything to set.
    auto unused =
        std::ranges::find_if(choices, [&](const auto &each) { return !isUsed(each.first, all); });
    add(traces.finish());
    if (!hasKernels)
      throw BadInput({path}, "it has no kernel of Inductor's, and no tritonparse trace of one. For "
                             "a script, use `trisect capture`; for IR, `trisect diff`");
    if (all.launches.empty() && all.failures.empty())
      throw BadInput({path}, "none of its kernels has a name that --kernel matches");
    if (!all.launches.empty() && unused != choices.end())
      throw BadInput({"--set"}, fmt::format("no kernel has {} to be set", unused->first));
    return all;
  }

  void take(ImportedLaunch &launch, Toolchain &toolchain, bool isAlone) {
    if (std::optional<std::string> cause = findExcess(launch.memory.totalBytes(), maxBytes))
      throw Unsupported({}, *cause);
    CompileResult compiled = toolchain.compile(launch.kase);
    launch.kase = compiled.appliedTo(launch.kase);
    measureStorages(launch, parseSize(maxBytes), tools.jobs());
    Case kase = fillBuffers(launch);
    if (std::optional<std::string> cause = findBrokenPromise(kase))
      throw Unsupported({}, *cause);
    if (!taken.insert(digestOfContents(kase)).second)
      return;

    std::string line = store ? save(kase) : kase.kernel;
    line += launch.label.empty() ? "" : "  " + launch.label;
    std::string report;
    if (checks) {
      DiffResult result = diffCompiled(kase, toolchain, {.jobs = tools.jobs()});
      ++verdicts[result.verdict];
      line += "  " + summaryOf(result);
      if (isAlone ||
          (result.verdict != Verdict::Agree && signatures.insert(result.signature).second))
        report = "\n" + textReport(result) + "\n";
    } else if (compiled.failure) {
      line += "  doesn't compile: " + compiled.failure->message;
    }
    fmt::print("{}\n", line);
    for (const std::string &assumption : launch.assumptions)
      if (said.insert(kase.kernel + assumption).second)
        fmt::print("  {}\n", assumption);
    fmt::print("{}", report);
    fflush(stdout);
  }

  std::string save(const Case &kase) const {
    fs::path folder = store->pathFor(kase, digestOfContents(kase));
    store->add(folder, kase);
    return folder;
  }

  void leaveOut(const std::string &kernel, const std::string &cause) {
    std::string note = kernel.empty() ? cause : fmt::format("{} is left out: {}", kernel, cause);
    if (said.insert(note).second)
      fmt::print(stderr, "trisect: {}\n", note);
    isPartial = true;
  }

  int conclude() const {
    fmt::print("Imported {}{}{}\n", counted(taken.size(), "launch", "es"),
               verdicts.empty() ? "" : ": ", describeVerdicts(verdicts));
    int status = checks ? exitStatusOf(verdicts) : exitAgree;
    if (status != exitFinding && hasBadInput)
      return exitBadInput;
    return status == exitAgree && isPartial ? exitNotJudged : status;
  }

  std::string path, maxBytes = CaptureSettings().maxBytes;
  std::optional<std::string> out;
  bool checks = false;
  std::vector<std::string> kernels, assignments;
  ToolchainFlags tools;

  TraceReader traces;
  std::optional<CaseStore> store;
  std::set<uint64_t> taken;
  std::map<Verdict, size_t> verdicts;
  /// A report is printed for the first of each signature, and a note once.
  std::set<std::string> signatures, said;
  bool isPartial = false, hasBadInput = false;
};

} // namespace

std::unique_ptr<Subcommand> makeImportCommand() { return std::make_unique<ImportCommand>(); }

} // namespace trisect
