// The time between wrapped calls.
#include <utility>

#include "libcausal/runtime/settlement.h"

namespace causal::runtime {
namespace {

/// Reading the CPU clock after this long costs under one percent.
constexpr Nanos kTrustedSegment = 100 * kMicrosecond;

/// In sampling periods: when a segment counts as endless, and how soon its share then follows a change.
constexpr int kEndlessAge = 12;
constexpr float kEndlessMemory = 8;

Part part_of(const Thread& thread) {
  const Nanos periods = thread.account.age / sampling_period(thread);
  if (periods == 0) return Part::kFirstPeriod;
  // Perf's ticks are frequent enough for their lumps to do little harm.
  return periods < kEndlessAge || thread.slot->has_perf_ticks.load(kRelaxed) ? Part::kRest : Part::kEndless;
}

ShareTable::Share share_of(const DelayAccount& account, Part part) {
  return account.shares.find(share_key(account, account.site, part));
}

void learn_by_length(DelayAccount& account, const TickNote& note) {
  FirstPeriod::learn(account.shares, share_key(account, note.site, Part::kFirstPeriod), note.length_class, note.hit,
                     note.periods);
}

float end_first_period(DelayAccount& account, Nanos length) {
  if (std::exchange(account.sample_awaits_length, false)) {
    account.recent.last().length_class = FirstPeriod::class_of(length);
    learn_by_length(account, account.recent.last());
  }
  return account.first_period.end(account.shares, length);
}

/// Moves the segment on by `on_cpu`, and returns how much of that the shares put in the target.
Nanos advance(Thread& thread, const Elapsed& elapsed, bool ends) {
  DelayAccount& account = thread.account;
  const Nanos period = sampling_period(thread);
  const bool was_young = account.age < period;
  const Nanos early = std::clamp<Nanos>(period - account.age, 0, elapsed.on_cpu);
  account.age += elapsed.on_cpu;
  protocol::add(thread.slot->work, elapsed.on_cpu);
  protocol::add(thread.slot->unseen, elapsed.off_cpu);
  float in_target = account.first_period.in_advance() * static_cast<float>(early);
  if (was_young && (ends || account.age >= period))
    in_target += end_first_period(account, std::min(account.age, period));
  if (early < elapsed.on_cpu)
    in_target += share_of(account, part_of(thread)).value * static_cast<float>(elapsed.on_cpu - early);
  return static_cast<Nanos>(in_target);
}

/// How much a thread spins depends on who is held back, and by how much.
std::uint64_t spin_key(const DelayAccount& account) {
  return share_key(account, account.site + static_cast<std::uint64_t>(100 * account.experiment.speedup), Part::kSpin);
}

/// Whether the sample is in a loop that only waits for a peer.
bool note_spinning(Thread& thread, float weight) {
  DelayAccount& account = thread.account;
  const bool spins = thread.captured.depth > 0 && process.shared->board.spin_loops.contains(thread.captured.frames[0]);
  account.has_spun |= spins;
  if (account.has_spun) account.shares.learn(spin_key(account), spins, weight);
  return spins;
}

void learn(Thread& thread, TickNote& note, std::span<const CodeAddress> stack) {
  DelayAccount& account = thread.account;
  note.hit = !note.spins && is_in_target(thread, stack, protocol::WaitKind::kNone);
  account.shares.learn(share_key(account, note.site, note.part), note.hit, note.periods,
                       note.part == Part::kEndless ? kEndlessMemory : ShareTable::kMemory);
  if (note.length_class != 0) learn_by_length(account, note);
}

Nanos book_and_pay(Thread& thread, const Elapsed& elapsed, Nanos in_target) {
  const DelayAccount& account = thread.account;
  const float spinning = account.has_spun ? account.shares.find(spin_key(account)).value : 0;
  return pay(thread, book(thread, {.now = elapsed.now,
                                   .on_cpu = elapsed.on_cpu,
                                   .paused = static_cast<Nanos>(spinning * static_cast<float>(elapsed.on_cpu)),
                                   .excused = elapsed.off_cpu,
                                   .credit = earn(thread, in_target, elapsed.now)}));
}

void forecast_segment(Thread& thread, Part part) {
  const Nanos period = sampling_period(thread);
  const float share =
      part == Part::kFirstPeriod ? thread.account.first_period.in_advance() : share_of(thread.account, part).value;
  forecast_running(thread, share, period + period / 4);
}

void grant_fine_calls(DelayAccount& account, Nanos span) {
  locals.fine_calls_left = account.fine_calls.grant(account.settled_at, span);
}

void renew_fine_calls(Thread& thread) {
  DelayAccount& account = thread.account;
  if (locals.fine_calls_left <= 0 && account.fine_calls.may_renew(account.settled_at))
    grant_fine_calls(account, sampling_period(thread));
}

}  // namespace

void open_account(Thread& thread) {
  locals.fine_calls_left = 0;
  if (!is_experimenting()) return;
  DelayAccount& account = thread.account;
  account.settled_at = now();
  account.cpu_clock = read_cpu_clock();
  account.paid = process.shared->ledger.delay_at(account.settled_at);
  account.epoch = process.shared->board.epoch.load(kRelaxed) - 1;
  account.forecast_slot = -1;
  account.turn = {};
  account.site = 0;
  account.age = 0;
  account.first_period = {};
  account.is_new_child = account.sample_awaits_length = false;
  account.in_call = false;
  account.fine_calls = {};
  // The shares stay: threads that use this memory in turn, or a forked child, mostly do the same work.
  grant_fine_calls(account, kMillisecond);
}

void close_account(Thread& thread) {
  if (!thread.account.in_call) settle_segment(thread);
}

void learn_from_recent_samples(Thread& thread) {
  thread.account.recent.replay([&](TickNote& note, std::span<const CodeAddress> stack) { learn(thread, note, stack); });
}

void settle_segment(Thread& thread) {
  const Elapsed elapsed = measure(thread, kTrustedSegment);
  book_and_pay(thread, elapsed, advance(thread, elapsed, true));
  renew_fine_calls(thread);
}

void begin_segment(Thread& thread, std::uint64_t site) {
  DelayAccount& account = thread.account;
  account.site = site;
  account.age = 0;
  account.is_new_child = false;
  account.first_period.begin(account.shares, share_key(account, site, Part::kFirstPeriod));
  forecast_segment(thread, Part::kFirstPeriod);
}

std::uint64_t site_of_offspring(Thread& thread) {
  // Few frames, so that what a recursion starts is of one kind.
  constexpr std::uint32_t kFrames = 5;
  capture_wrapper_stack(nullptr, thread.stack, thread.captured);
  std::uint64_t site = 0;
  for (const CodeAddress frame : thread.captured.span().first(std::min(kFrames, thread.captured.depth)))
    site = protocol::mix(site, frame);
  return site;
}

void begin_as_child(Thread& thread, std::uint64_t site) {
  settle_segment(thread);
  const std::uint64_t key = share_key(thread.account, site, Part::kFirstPeriod);
  const ShareTable::Share share = process.shared->children_shares.find(key);
  if (share.known && share.value >= 0 && share.value <= 1) thread.account.shares.learn(key, share.value, 1);
  begin_segment(thread, site);
  thread.account.is_new_child = true;
}

void settle_at_site(Thread& thread, std::uint64_t site) {
  if (thread.account.in_call) return;
  settle_segment(thread);
  begin_segment(thread, site);
}

Nanos settle_at_tick(Thread& thread, Nanos weight) {
  DelayAccount& account = thread.account;
  const Elapsed elapsed = measure(thread, kTrustedSegment);
  Nanos in_target = advance(thread, elapsed, false);
  const Nanos period = sampling_period(thread);
  const Part part = part_of(thread);
  const float periods = static_cast<float>(weight) / static_cast<float>(period);
  TickNote note{account.site, periods, part, note_spinning(thread, periods)};
  const ShareTable::Share share = share_of(account, part);
  learn(thread, note, thread.captured.span());
  account.recent.add(note, thread.captured.span());
  account.sample_awaits_length = part == Part::kFirstPeriod;
  if (account.is_new_child && part == Part::kFirstPeriod)
    process.shared->children_shares.learn(share_key(account, note.site, part), note.hit, periods);
  // In a long segment, or with no share to go by, the sample speaks for itself: it corrects what the share gave.
  // Not so in an endless one, where a lump would stall threads that spin for this one.
  if (part == Part::kRest || !share.known) {
    in_target += static_cast<Nanos>(((note.hit ? 1.0F : 0.0F) - share.value) * static_cast<float>(weight));
  }
  const Nanos pause = book_and_pay(thread, elapsed, in_target);
  forecast_segment(thread, part == Part::kFirstPeriod && share_of(account, Part::kRest).known ? Part::kRest : part);
  account.fine_calls.note_tick();
  renew_fine_calls(thread);
  return pause;
}

}  // namespace causal::runtime
