#include "support/Process.h"

#include "support/Error.h"

// Boost.Process 1.81 uses these without including them.
#include <boost/optional.hpp>
#include <boost/type_traits.hpp>

#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <boost/process/v2/process.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <future>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace trisect {
namespace {

namespace asio = boost::asio;
namespace bp = boost::process::v2;
using Seconds = std::chrono::duration<double>;

template <typename Number> Number checked(Number result, const char *call) {
  if (result < 0)
    throw std::system_error(errno, std::generic_category(), call);
  return result;
}

class Descriptor {
public:
  explicit Descriptor(int number) : number(number) {}
  Descriptor(Descriptor &&other) noexcept : number(other.release()) {}
  ~Descriptor() { close(); }

  int release() { return std::exchange(number, -1); }
  void close() {
    if (number >= 0)
      ::close(release());
  }

  int number;
};

std::pair<Descriptor, Descriptor> connectedPair() {
  int ends[2];
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Stands in for a pipe that never fills, so that neither side has to keep up with the other.
struct MemoryFile : Descriptor {
  MemoryFile() : Descriptor(checked(memfd_create("trisect", MFD_CLOEXEC), "memfd_create")) {}

  void write(std::string_view text) const {
    for (size_t done = 0; done < text.size();)
      done += checked(pwrite(number, text.data() + done, text.size() - done, done), "pwrite");
  }
  std::string read() const { return readFile(fmt::format("/proc/self/fd/{}", number)); }
};

void applyMemoryLimit(uint64_t bytes) {
  rlimit none{0, 0}, data{bytes, bytes};
  setrlimit(RLIMIT_CORE, &none);
  // Not the address space: threads and drivers reserve far more of it than they use.
  if (bytes)
    setrlimit(RLIMIT_DATA, &data);
}

/// What Boost's launcher calls between fork and exec.
struct ChildSetup {
  std::array<int, 3> streams;
  pid_t group;
  uint64_t memoryBytes;

  // NOLINTNEXTLINE(readability-identifier-naming)
  bp::error_code on_exec_setup(auto &, const auto &, auto &) const {
    setpgid(0, group);
    applyMemoryLimit(memoryBytes);
    for (int stream = 0; stream < 3; ++stream)
      dup2(streams[stream], stream);
    return {};
  }
  /// The launcher would call `exit`, and so run this program's destructors in the copy.
  // NOLINTNEXTLINE(readability-identifier-naming)
  void on_exec_error(auto &&...) const { _exit(127); }
};

pid_t spawn(const Command &command, std::array<int, 3> streams, pid_t group) {
  std::vector<std::string> variables;
  for (char **entry = environ; *entry; ++entry)
    if (!command.environment.contains(std::string(*entry, strcspn(*entry, "="))))
      variables.emplace_back(*entry);
  for (const auto &[name, value] : command.environment)
    variables.push_back(name + "=" + value);
  std::vector<const char *> environment(variables.size() + 1);
  std::ranges::transform(variables, environment.begin(), &std::string::c_str);

  asio::io_context context;
  bp::error_code error;
  bp::default_process_launcher launcher;
  launcher.env = environment.data();
  try {
    launcher(context.get_executor(), error, command.program, command.arguments,
             ChildSetup{streams, group, command.limits.memoryBytes})
        .detach();
  } catch (const bp::system_error &) {
    // Sandboxes without pidfd_open refuse Boost its handle on the child. The id is all we need.
    if (launcher.pid <= 0)
      throw;
  }
  if (error)
    throw BadInput({command.program}, "can't run it: " + error.message());
  return launcher.pid;
}

int reap(pid_t pid) {
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, pid, &status, 0);
  return status;
}

/// A process group whose leader only waits for this process to end, and then kills the group.
class ProcessGroup {
public:
  ProcessGroup() {
    int end = lifeline.second.number;
    id = spawn({"/bin/sh", {"-c", "read line; kill -9 0"}}, {end, end, end}, 0);
    lifeline.second.close();
  }
  ~ProcessGroup() {
    kill();
    reap(id);
  }

  void kill() const { killpg(id, SIGKILL); }

  pid_t id;

private:
  std::pair<Descriptor, Descriptor> lifeline = connectedPair();
};

ProcessResult awaitEnding(pid_t pid, double seconds) {
  std::future<int> ending = std::async(std::launch::async, reap, pid);
  if (seconds > 0 && ending.wait_for(Seconds(seconds)) == std::future_status::timeout) {
    kill(pid, SIGKILL);
    return {ProcessResult::Ending::TimedOut};
  }
  int status = ending.get();
  if (WIFSIGNALED(status))
    return {ProcessResult::Ending::Signalled, WTERMSIG(status)};
  return {ProcessResult::Ending::Exited, WEXITSTATUS(status)};
}

} // namespace

std::string ProcessResult::describeEnding() const {
  if (ending == Ending::TimedOut)
    return "timed out";
  if (ending == Ending::Exited)
    return fmt::format("exit status {}", code);
  const char *name = sigabbrev_np(code);
  return name ? fmt::format("SIG{}", name) : fmt::format("signal {}", code);
}

std::optional<fs::path> findProgram(const std::string &name) {
  if (name.empty())
    return std::nullopt;
  llvm::ErrorOr<std::string> found = llvm::sys::findProgramByName(name);
  if (!found || !llvm::sys::fs::can_execute(*found))
    return std::nullopt;
  return fs::absolute(*found);
}

std::string scriptRunBy(std::string_view command, const fs::path &folder) {
  constexpr uintmax_t largestScript = 1 << 20;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(command, words, " \t\n'\";");
  std::string script;
  for (llvm::StringRef word : llvm::ArrayRef(words).take_front(2)) {
    std::error_code missing;
    fs::path file = folder / word.str();
    if (!script.starts_with("#!") && file.is_absolute() &&
        fs::file_size(file, missing) <= largestScript)
      script += readFile(file);
  }
  return script;
}

ProcessResult runProcess(const Command &command, std::string_view input) {
  MemoryFile in, out, errors;
  in.write(input);
  ProcessResult result;
  {
    ProcessGroup group;
    result = awaitEnding(spawn(command, {in.number, out.number, errors.number}, group.id),
                         command.limits.seconds);
  }
  result.output = out.read();
  result.errors = errors.read();
  return result;
}

ProcessResult runForked(const std::function<std::string()> &body, const ProcessLimits &limits) {
  MemoryFile out, errors;
  pid_t parent = getpid();
  pid_t pid = checked(fork(), "fork");
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
      _exit(1);
    applyMemoryLimit(limits.memoryBytes);
    dup2(errors.number, STDOUT_FILENO);
    dup2(errors.number, STDERR_FILENO);
    try {
      out.write(body());
      _exit(0);
    } catch (const std::exception &error) {
      dprintf(STDERR_FILENO, "%s\n", error.what());
    }
    _exit(1);
  }
  ProcessResult result = awaitEnding(pid, limits.seconds);
  result.output = out.read();
  result.errors = errors.read();
  return result;
}

struct Coprocess::State {
  asio::io_context context;
  asio::local::stream_protocol::socket socket{context};
  MemoryFile errors;
  ProcessGroup group;
  pid_t pid = 0;
  double seconds = 0;
  std::string received;
  bool timedOut = false;
};

Coprocess::Coprocess(const Command &command) : state(std::make_unique<State>()) {
  auto [ours, theirs] = connectedPair();
  state->socket.assign({}, ours.release());
  state->seconds = command.limits.seconds;
  state->pid =
      spawn(command, {theirs.number, theirs.number, state->errors.number}, state->group.id);
}

Coprocess::~Coprocess() {
  state->group.kill();
  if (state->pid)
    reap(state->pid);
}

std::optional<std::string> Coprocess::ask(std::string_view line) {
  std::optional<std::string> answer;
  std::string question = std::string(line) + '\n';
  asio::async_write(state->socket, asio::buffer(question), [](bp::error_code, size_t) {});
  asio::async_read_until(state->socket, asio::dynamic_buffer(state->received), '\n',
                         [&](bp::error_code error, size_t size) {
                           if (error)
                             return;
                           answer = state->received.substr(0, size - 1);
                           state->received.erase(0, size);
                         });
  state->context.restart();
  if (state->seconds > 0) {
    state->context.run_for(std::chrono::ceil<std::chrono::milliseconds>(Seconds(state->seconds)));
    state->timedOut = !state->context.stopped();
    if (state->timedOut)
      state->socket.close();
  }
  state->context.run();
  return answer;
}

ProcessResult Coprocess::stop() {
  state->socket.close();
  if (state->timedOut)
    state->group.kill();
  ProcessResult result;
  if (state->pid)
    result = awaitEnding(std::exchange(state->pid, 0), 5);
  if (state->timedOut)
    result = {ProcessResult::Ending::TimedOut};
  result.errors = state->errors.read();
  return result;
}

} // namespace trisect
