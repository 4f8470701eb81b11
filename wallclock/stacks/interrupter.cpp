#include "wallclock/stacks/interrupter.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <random>
#include <system_error>
#include <thread>

#include "libcausal/base/clock.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/protocol/records.h"
#include "wallclock/stacks/prompt_wakeups.h"
#include "wallclock/stacks/stack_snapshot.h"

namespace causal::wallclock {

/// Shared with the workers. It starts as zeros, and only the parts that are used take memory.
struct Interrupter::Board {
  static constexpr std::size_t kSlots = 64;
  enum class State : std::uint8_t { kFree, kAsked, kTaken, kAnswered };

  struct Slot {
    std::atomic<State> state;
    std::atomic<bool> needs_tracer;
    StopRequest request;
    BriefStop answer;
  };

  Slot slots[kSlots];
  std::byte stacks[kSlots][kMaxStackBytes];
  protocol::ScriptFrame scripts[kSlots][protocol::kMaxFrames];
};

class Interrupter::Crew {
 public:
  Crew(Board& board, Descriptor socket, Nanoseconds period)
      : board_(board), socket_(std::move(socket)), period_(period) {}

  /// Returns when the socket has ended, and the workers that this one started have too.
  void work() {
    const PromptWakeups prompt;
    std::minstd_rand random(monotonic_now().count());
    std::vector<std::jthread> others;
    for (char byte = 0; TEMP_FAILURE_RETRY(read(socket_.get(), &byte, 1)) == 1; ++idle_) {
      if (--idle_ == 0) hire(others);
      answer_requests(random);
    }
  }

 private:
  void hire(std::vector<std::jthread>& others) {
    if (std::cmp_greater(++hired_, Board::kSlots)) return;
    ++idle_;
    try {
      others.emplace_back([this] { work(); });
    } catch (const std::system_error&) {
      --idle_;
    }
  }

  /// Whoever asked has just disturbed the cores, and so does each stop. The pauses let that pass.
  void answer_requests(std::minstd_rand& random) {
    const auto pause = [&](Nanoseconds longest) {
      std::this_thread::sleep_for(Nanoseconds(random() % longest.count()));
    };
    pause(period_ / 2);
    const std::size_t first = random();
    for (std::size_t step = 0; step < Board::kSlots; ++step) {
      const std::size_t index = (first + step) % Board::kSlots;
      Board::Slot& slot = board_.slots[index];
      if (auto asked = Board::State::kAsked; !slot.state.compare_exchange_strong(asked, Board::State::kTaken)) continue;
      slot.answer = stop_briefly(slot.request, board_.stacks[index], board_.scripts[index], slot.needs_tracer);
      const bool has_stopped = slot.answer.outcome != BriefStop::Outcome::kLeftAlone;
      slot.state = Board::State::kAnswered;
      if (has_stopped) pause(period_ / 8);
    }
  }

  Board& board_;
  Descriptor socket_;
  Nanoseconds period_;
  std::atomic<int> idle_ = 1;
  std::atomic<int> hired_ = 0;
};

namespace {

/// Lets go of all that would tie this new process to its parent's fate, or keep the parent's pipes open.
void stand_apart(int kept_descriptor) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  setsid();
  prctl(PR_SET_NAME, "causal-stops");
  for (int descriptor = 0; descriptor < kept_descriptor; ++descriptor) close(descriptor);
  closefrom(kept_descriptor + 1);
}

std::pair<Descriptor, Descriptor> make_socket_pair() {
  int ends[2] = {-1, -1};
  socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace

void Interrupter::start_workers(int tid) {
  void* const memory =
      mmap(nullptr, sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return;
  board_.reset(static_cast<Board*>(memory), [](Board* board) { munmap(board, sizeof *board); });

  auto [ours, theirs] = make_socket_pair();
  char byte = 0;
  helper_ = fork();
  if (helper_ == 0) {
    stand_apart(theirs.get());
    // Only one who may trace the thread can read this file.
    const bool may_trace = !process::read_whole(process::process_folder(tid) + "syscall").empty();
    if (may_trace && write(theirs.get(), &byte, 1) == 1) Crew(*board_, std::move(theirs), period_).work();
    _exit(0);
  }
  theirs = Descriptor();
  socket_ = std::move(ours);
  if (TEMP_FAILURE_RETRY(read(socket_.get(), &byte, 1)) == 1) return;
  if (helper_ > 0) waitpid(helper_, nullptr, 0);
  helper_ = 0;

  std::tie(socket_, theirs) = make_socket_pair();
  try {
    std::thread([board = board_, socket = std::move(theirs), period = period_]() mutable {
      Crew(*board, std::move(socket), period).work();
    }).detach();
  } catch (const std::system_error&) {
    board_.reset();
  }
}

/// A worker whose thread hangs in the kernel is left behind, and finishes by itself.
Interrupter::~Interrupter() {
  constexpr int kPatienceInMilliseconds = 2000;
  if (!board_) return;
  for (Board::Slot& slot : board_->slots) {
    auto asked = Board::State::kAsked;
    slot.state.compare_exchange_strong(asked, Board::State::kFree);
  }
  shutdown(socket_.get(), SHUT_WR);
  const auto must_stay = [&] {
    return helper_ == 0 && std::ranges::any_of(board_->slots, [](auto& slot) { return slot.needs_tracer.load(); });
  };
  pollfd end{socket_.get(), POLLIN};
  while (poll(&end, 1, kPatienceInMilliseconds) != 1) {
    if (!must_stay()) return;
  }
  if (helper_ > 0) waitpid(helper_, nullptr, 0);
}

bool Interrupter::request(const StopRequest& request) {
  if (!std::exchange(has_started_, true)) start_workers(request.tid);
  if (!board_) return false;
  for (Board::Slot& slot : board_->slots) {
    if (slot.state != Board::State::kFree) continue;
    slot.request = request;
    slot.state = Board::State::kAsked;
    return true;
  }
  return false;
}

void Interrupter::begin() {
  const auto is_asked = [](const Board::Slot& slot) { return slot.state == Board::State::kAsked; };
  if (board_ && std::ranges::any_of(board_->slots, is_asked)) send(socket_.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void Interrupter::take(
    const std::function<void(const BriefStop&, process::StackMemory, std::span<const protocol::ScriptFrame>)>& visit) {
  for (std::size_t index = 0; board_ && index < Board::kSlots; ++index) {
    Board::Slot& slot = board_->slots[index];
    if (slot.state != Board::State::kAnswered) continue;
    const std::byte* const stack = board_->stacks[index];
    visit(slot.answer, {stack_pointer(slot.answer.registers), std::vector(stack, stack + slot.answer.stack_size)},
          {board_->scripts[index], slot.answer.script_frames});
    slot.state = Board::State::kFree;
  }
}

}  // namespace causal::wallclock
