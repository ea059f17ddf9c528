// libFuzzer's way into each of trisect's readers; `--reader=NAME` chooses. A reader may throw
// BadInput or Unsupported. Anything else that stops it is a fault.
#include "compiler/text/Language.h"
#include "compiler/text/OwnOps.h"
#include "compiler/text/Properties.h"
#include "compiler/text/Vocabulary.h"
#include "corpus/Values.h"
#include "exec/engine/Engine.h"
#include "exec/tile/Importer.h"
#include "exec/tile/Interpreter.h"
#include "ingest/bare/Declaration.h"
#include "ingest/bare/Metadata.h"
#include "ingest/capture/LaunchLog.h"
#include "ingest/capture/Settings.h"
#include "ingest/import/Tritonparse.h"
#include "ingest/lit/Harness.h"
#include "ingest/lit/TestFile.h"
#include "report/Triage.h"
#include "support/Limits.h"
#include "support/ShellWords.h"
#include "support/Words.h"
#include "tests/corpus/Npy.h"

#include <llvm/ADT/StringExtras.h>

#include <random>

extern "C" size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity); // NOLINT

namespace trisect {
namespace {

using llvm::StringRef;

constexpr int64_t bufferSize = 4096;

const fs::path &scratch() {
  static const TemporaryFolder folder;
  return folder.path();
}

fs::path saved(const NamedText &file, const fs::path &name) {
  writeFile(scratch() / name, file.text);
  return scratch() / name;
}

/// Whatever trisect writes, it must be able to read again.
void requireRoundTrip(const Case &kase) {
  TemporaryFolder folder;
  writeCase(folder.path(), kase);
  try {
    readCase(folder.path());
  } catch (const PlacedError &error) {
    throw std::logic_error(error.what());
  }
}

Case launchOf(const PastedIr &pasted) {
  Declaration declaration = readDeclaration(pasted, {});
  Case kase{.kernel = declaration.kernel, .target = "sm_90", .arguments = declaration.parameters};
  kase.compiled = {.sharedBytes = 1 << 15, .stages = {{pasted.stage, pasted.ir}}};
  for (Argument &argument : kase.arguments) {
    argument.bits = bitsOfValue(argument.type, 16);
    argument.descriptor.shape = argument.descriptor.strides = argument.descriptor.block;
    if (argument.addressesBuffer())
      argument.data = std::make_shared<Array>(Array::zeros(argument.type, {bufferSize}));
  }
  return kase;
}

/// The engines trust what their decoders let through, so the kernel runs a little too.
template <Stage stage> void decodeAndRun(const NamedText &ir) {
  Case kase = launchOf({stage, ir});
  Launch launch(kase);
  RunOptions options{.stepLimit = 2000, .checked = ir.text.size() % 2 == 0};
  if (isTileStage(stage) && options.checked)
    tile::runBounded(*tile::importModule(ir, kase.targetModel()), launch, options);
  else
    runStage(stage, launch, options);
}

void readArray(const NamedText &file) {
  writeFile(scratch() / "array.npy", file.text);
  Array array = readNumericNpy(scratch() / "array.npy", std::nullopt);
  writeNpy(scratch() / "array.npy", array);
  if (readNpy(scratch() / "array.npy", array.type) != array)
    throw std::logic_error("the array changed on its way through a file");
}

/// Beside the files of the bundled case whose kernel it names.
void readCaseFile(const NamedText &file) {
  static const std::map<std::string, fs::path> folders = [] {
    std::map<std::string, fs::path> copies;
    fs::copy(TRISECT_SOURCE_DIR "/corpus/cases", scratch(), fs::copy_options::recursive);
    for (const fs::path &folder : fs::directory_iterator(scratch()))
      copies['"' + readCase(folder).kernel + '"'] = folder;
    return copies;
  }();
  fs::path folder = folders.begin()->second;
  for (const auto &[kernel, its] : folders)
    folder = StringRef(file.text).contains(kernel) ? its : folder;
  writeFile(folder / "case.json", file.text);
  requireRoundTrip(readCase(folder));
}

void readPaste(const NamedText &file) {
  for (const PastedIr &pasted : readPastedFile(saved(file, "input.log"))) {
    readLaunchFacts(pasted);
    readDeclaration(pasted, {});
  }
}

void save(const Import &import) {
  for (const PendingLaunch &pending : llvm::ArrayRef(import.launches).take_front(2))
    if (ImportedLaunch launch = pending.read(); launch.memory.totalBytes() < 1 << 16)
      if (Case kase = fillBuffers(launch); !findBrokenPromise(kase))
        requireRoundTrip(kase);
}

void readInductorLog(const NamedText &file) {
  LineReader lines(saved(file, "input.log"), maxImportedBytes);
  save(importInductor(lines, {}));
}

void readTrace(const NamedText &file) {
  LineReader lines(saved(file, "input.ndjson"), maxImportedBytes);
  TraceReader traces;
  traces.read(lines);
  save(traces.finish());
}

void readLitTest(const NamedText &file) {
  text::vocabularyOf(file.text);
  text::withPropertiesAsAttributes(file.text);
  lit::TestFile test(
      saved(file, StringRef(file.text).contains("define ") ? "test.ll" : "test.mlir"));
  for (size_t index = 0; index < std::min<size_t>(test.size(), 2); ++index) {
    for (const RunLine &run : test.runsOf(index))
      run.passes();
    NamedText function = test.textOf(index);
    function.text = lit::withKnownOps(function.text);
    lit::harness(function, test.functionName(index), 4, index == 0);
  }
}

void readLaunchLog(const NamedText &file) {
  saved(file, ".launches/1/1.jsonl");
  readRunLog(scratch());
}

/// A triage file; and each of its lines as a shell's command, and as the value of a flag.
void readWords(const NamedText &file) {
  auto attempt = [](const auto &read) {
    try {
      read();
    } catch (const PlacedError &) {
    }
  };
  for (StringRef line : llvm::split(file.text, '\n')) {
    parseGrid(line, ',');
    parseBlockShape(line, 'x');
    for (ScalarType type : {ScalarType::I1, ScalarType::I64, ScalarType::F16, ScalarType::F64})
      parseScalar(type, line);
    attempt([&] { splitCommand(line, scratch()); });
    attempt([&] { parseDuration("--time", line); });
    attempt([&] { parseSize(line); });
    attempt([&] { argumentOfType("x", line); });
    attempt([&] { text::withoutOwnOps({"input", line.str()}, {{"my.op", OwnOp::Identity}}); });
  }
  Triage(file).remarksOn(file.text);
}

void readToReduce(const NamedText &ir) {
  auto language =
      StringRef(ir.text).contains(".entry") ? text::makePtxLanguage() : text::makeLlvmLanguage();
  language->print(language->read(ir, ""));
}

const std::map<StringRef, void (*)(const NamedText &)> readers{
    {"tile", decodeAndRun<Stage::Ttgir>},
    {"llir", decodeAndRun<Stage::Llir>},
    {"ptx", decodeAndRun<Stage::Ptx>},
    {"npy", readArray},
    {"case", readCaseFile},
    {"pasted", readPaste},
    {"inductor", readInductorLog},
    {"tritonparse", readTrace},
    {"lit", readLitTest},
    {"launches", readLaunchLog},
    {"words", readWords},
    {"reducer", readToReduce},
};

void (*chosenReader)(const NamedText &) = nullptr;

/// An edit of a number, a word or a line, which is far likelier to parse than one of bytes.
std::string edited(StringRef text, std::minstd_rand &random) {
  auto runAt = [&](auto belongs) {
    size_t from = std::min(text.find_if(belongs, random() % text.size()), text.size());
    while (from > 0 && belongs(text[from - 1]))
      --from;
    return text.substr(from).take_while(belongs);
  };
  auto replaced = [&](StringRef part, const llvm::Twine &with) {
    size_t at = part.begin() - text.begin();
    return (text.take_front(at) + with + text.substr(at + part.size())).str();
  };
  auto isInLine = [](char c) { return c != '\n'; };
  auto isInName = [](char c) { return llvm::isAlnum(c) || StringRef("%#!@$_").contains(c); };
  static constexpr std::array numbers{
      "0",    "1",     "2",          "3",          "7",
      "8",    "33",    "64",         "128",        "-1",
      "4096", "65536", "2147483648", "4294967295", "9223372036854775807"};
  switch (random() % 6) {
  case 0:
  case 1: return replaced(runAt(llvm::isDigit), numbers[random() % numbers.size()]);
  case 2: return replaced(runAt(isInName), runAt(isInName));
  case 3: return replaced(runAt(isInLine), random() % 2 ? runAt(isInLine) : "");
  case 4: return replaced(runAt([](char c) { return c != ' ' && c != '\n'; }), "");
  default:
    // Everywhere, so that types still match.
    StringRef from = runAt(llvm::isAlnum), to = runAt(llvm::isAlnum);
    return from.empty() ? text.str() : llvm::join(llvm::split(text, from), to);
  }
}

} // namespace
} // namespace trisect

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" {

/// MLIR and LLVM are not instrumented, and what a parser leaves behind when it crashes is let go.
const char *__asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0:detect_leaks=0";
}

int LLVMFuzzerInitialize(int *count, char ***words) {
  for (llvm::StringRef word : std::span(*words, *count))
    if (word.consume_front("--reader=") && trisect::readers.contains(word))
      trisect::chosenReader = trisect::readers.at(word);
  if (trisect::chosenReader)
    return 0;
  fmt::print(stderr, "give --reader=NAME, where NAME is one of: {}\n",
             llvm::join(llvm::make_first_range(trisect::readers), " "));
  std::exit(2);
}

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  try {
    trisect::chosenReader({"input", {data, size}});
  } catch (const trisect::PlacedError &) {
  }
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 4 == 0)
    return LLVMFuzzerMutate(data, size, capacity);
  std::string text = trisect::edited({reinterpret_cast<const char *>(data), size}, random);
  return text.copy(reinterpret_cast<char *>(data), capacity);
}
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
