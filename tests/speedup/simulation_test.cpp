// Each virtual speedup beside a real one, on machines of several sizes.
#include <gtest/gtest.h>

#include "tests/speedup/simulated_machine.h"

namespace causal::speedup::simulation {
namespace {

constexpr Nanos kUs = kMicrosecond;

/// As glibc's, behind our wrappers: whoever comes first gets it.
struct Mutex {
  bool is_held = false;
  Waiters waiters;

  void lock(Machine& machine, std::uint64_t site) {
    if (!is_held) machine.pass(site);
    while (is_held) machine.wait(site, waiters, [this] { return !is_held; });
    is_held = true;
  }

  void unlock(Machine& machine, std::uint64_t site) {
    if (waiters.threads.empty()) machine.pass(site);
    if (!waiters.threads.empty()) return machine.wake(site, waiters, 1, [this] { is_held = false; });
    is_held = false;
  }
};

/// Messages in a socket, or a semaphore over a futex.
struct Channel {
  std::size_t messages = 0;
  Waiters waiters;

  void send(Machine& machine, std::uint64_t site, std::size_t count = 1) {
    machine.wake(site, waiters, count, [&] { messages += count; });
  }

  void receive(Machine& machine, std::uint64_t site) {
    do machine.wait(site, waiters, [this] { return messages > 0; });
    while (messages == 0);
    --messages;
  }
};

struct World {
  std::deque<Mutex> mutexes;
  std::deque<Channel> channels;
  std::deque<bool> spin_locks;
};

/// The line of the step `step`, when the step `target` is the target.
using Lines = std::function<Line(int step)>;

/// Four threads to each mutex, in turns about as short as a wake.
void convoy(Machine& machine, World& world, const Lines& line) {
  for (std::size_t thread = 0; thread < 2 * machine.cores(); ++thread) {
    Mutex& mutex = thread % 4 == 0 ? world.mutexes.emplace_back() : world.mutexes.back();
    machine.spawn([&machine, &mutex, inside = line(0), outside = line(1)] {
      machine.compute(outside, 34 * kUs);
      mutex.lock(machine, 10);
      machine.compute(inside, 46 * kUs);
      mutex.unlock(machine, 11);
      machine.unit_done();
    });
  }
}

/// One mutex for all, which they saturate.
void one_lock(Machine& machine, World& world, const Lines& line) {
  Mutex& mutex = world.mutexes.emplace_back();
  for (std::size_t thread = 0; thread < machine.cores(); ++thread) {
    machine.spawn([&machine, &mutex, inside = line(0), outside = line(1)] {
      machine.compute(outside, static_cast<Nanos>(machine.cores()) * 10 * kUs);
      mutex.lock(machine, 10);
      machine.compute(inside, 60 * kUs);
      mutex.unlock(machine, 11);
      machine.unit_done();
    });
  }
}

/// A dispatcher prepares a batch alone, and then three workers for each core share it.
void pool(Machine& machine, World& world, const Lines& line) {
  Channel& tasks = world.channels.emplace_back();
  Channel& results = world.channels.emplace_back();
  const std::size_t workers = 3 * machine.cores();
  for (std::size_t worker = 0; worker < workers; ++worker) {
    machine.spawn([&, task = line(0)] {
      tasks.receive(machine, 10);
      machine.compute(task, 500 * kUs);
      results.send(machine, 11);
    });
  }
  machine.spawn([&, workers, prepare = line(1)] {
    machine.compute(prepare, 900 * kUs);
    tasks.send(machine, 12, workers);
    for (std::size_t result = 0; result < workers; ++result) results.receive(machine, 13);
    machine.unit_done();
  });
}

/// Clients that think, and servers that wait for a device as they answer.
void service(Machine& machine, World& world, const Lines& line) {
  for (std::size_t pair = 0; pair < machine.cores(); ++pair) {
    Channel& requests = world.channels.emplace_back();
    Channel& replies = world.channels.emplace_back();
    machine.spawn([&, device = line(0), answer = line(1)] {
      requests.receive(machine, 10);
      machine.sleep(device, 400 * kUs);
      machine.compute(answer, 200 * kUs);
      replies.send(machine, 11);
    });
    machine.spawn([&] {
      machine.compute(kOther, 150 * kUs);
      requests.send(machine, 12);
      replies.receive(machine, 13);
      machine.unit_done();
    });
  }
}

/// Threads that are preempted in the middle of steps, and make no call at all.
void crowd(Machine& machine, World& /*world*/, const Lines& line) {
  for (std::size_t thread = 0; thread < 2 * machine.cores(); ++thread) {
    machine.spawn([&, first = line(0), second = line(1)] {
      machine.compute(first, 700 * kUs);
      machine.compute(second, 300 * kUs);
      machine.unit_done();
    });
  }
}

/// Two threads to each spin lock.
void spin_lock(Machine& machine, World& world, const Lines& line) {
  for (std::size_t thread = 0; thread < machine.cores(); ++thread) {
    bool& is_held = thread % 2 == 0 ? world.spin_locks.emplace_back() : world.spin_locks.back();
    machine.spawn([&machine, &is_held, inside = line(0), outside = line(1)] {
      machine.compute(outside, 240 * kUs);
      machine.spin_until([&is_held] { return !is_held; });
      is_held = true;
      machine.compute(inside, 360 * kUs);
      is_held = false;
      machine.unit_done();
    });
  }
}

struct Program {
  const char* name;
  void (*start)(Machine&, World&, const Lines&);
  Nanos core_time;  ///< To simulate, over all cores. More where samples or units are rare.
  Grain grain{};
};

constexpr Nanos kShort = 1500 * kMillisecond;
constexpr Program kPrograms[] = {
    {"convoy", convoy, kShort},    {"one_lock", one_lock, kShort},
    {"pool", pool, 6 * kShort},    {"service", service, kShort},
    {"crowd", crowd, 40 * kShort}, {"spin_lock", spin_lock, kShort / 2, {kShortestFinePeriod, Machine::kFineTickCost}},
};

double time_per_unit(const Program& program, std::size_t cores, int target, double target_time, const Pace& pace) {
  constexpr Nanos kShortestRun = 24 * kMillisecond;
  World world;
  Machine machine(cores, target_time, pace, 1);
  program.start(machine, world, [=](int step) { return step == target ? kTarget : kOther; });
  return machine.time_per_unit(std::max(program.core_time / static_cast<Nanos>(cores), kShortestRun));
}

class Simulation : public testing::TestWithParam<std::tuple<Program, int>> {};

TEST_P(Simulation, VirtualGainsAreRealOnes) {
  const auto& [program, cores] = GetParam();
  const double plain = time_per_unit(program, cores, 0, 1, {});
  for (const auto& [step, speedup] : {std::pair(0, 0.5), {1, 0.75}}) {
    const double real = 100 * (1 - time_per_unit(program, cores, step, 1 - speedup, {}) / plain);
    const double control = time_per_unit(program, cores, step, 1, control_pace(speedup, program.grain));
    const double experiment = time_per_unit(program, cores, step, 1, experiment_pace(speedup, program.grain));
    const double gain = 100 * (1 - experiment / control);
    std::printf("%s, %d cores, step %d: real %.1f, virtual %.1f, control %.3f\n", program.name, cores, step, real, gain,
                control / plain);
    EXPECT_NEAR(gain, real, 2) << "step " << step;
    EXPECT_NEAR(control / plain, 1, 0.05) << "step " << step;
  }
}

INSTANTIATE_TEST_SUITE_P(Machines, Simulation,
                         testing::Combine(testing::ValuesIn(kPrograms), testing::Values(2, 16, 128)),
                         [](const auto& info) {
                           return std::get<0>(info.param).name + std::to_string(std::get<1>(info.param));
                         });

bool forces_turns(Nanos held) {
  Machine machine(1, 1, control_pace(0.5, {}), 1);
  Waiters lock;
  Nanos forced = 0;
  machine.spawn([&] {
    forced = machine.await_turn(lock, 5 * kMillisecond, held);
    machine.unit_done();
  });
  machine.time_per_unit(100 * kMillisecond);
  return forced > 0;
}

TEST(Turns, AreForcedOnlyOnceTheStretchedTimeoutIsOver) {
  EXPECT_FALSE(forces_turns(8 * kMillisecond));
  EXPECT_TRUE(forces_turns(12 * kMillisecond));
}

TEST(Paces, ARealSlowdownTouchesOnlyTheTarget) {
  const Program& program = kPrograms[3];
  const double slowed = time_per_unit(program, 2, 1, 1, pace_of(1, 1.5, {}));
  EXPECT_NEAR(slowed / time_per_unit(program, 2, 1, 1.5, {}), 1, 0.01);
}

}  // namespace
}  // namespace causal::speedup::simulation
