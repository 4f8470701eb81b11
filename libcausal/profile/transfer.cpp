#include "libcausal/profile/transfer.h"

#include <algorithm>

namespace causal::inline profile {
namespace {

template <class T, class Same>
std::uint32_t find_or_add(std::vector<T>& table, const T& entry, Same same) {
  const auto found = std::ranges::find_if(table, [&](const T& known) { return same(known, entry); });
  const auto index = static_cast<std::uint32_t>(found - table.begin());
  if (found == table.end()) table.push_back(entry);
  return index;
}

/// A title may have lost its changing end meanwhile.
bool goes_on_as(const Process& earlier, const Process& later) {
  return earlier.command == later.command || (earlier.command.size() == 1 && later.command.size() == 1 &&
                                              earlier.command.front().starts_with(later.command.front() + ' '));
}

void shift(Sample& sample, Nanoseconds offset) { sample.time += offset; }
void shift(Usage& usage, Nanoseconds offset) { usage.time += offset; }
void shift(Progress& progress, Nanoseconds offset) { progress.time += offset; }

void shift(Wake& wake, Nanoseconds offset) {
  wake.began += offset;
  wake.released += offset;
  wake.ended += offset;
  if (!wake.shortcut) return;
  wake.shortcut->from += offset;
  wake.shortcut->to += offset;
  wake.shortcut->witnessed_at += offset;
}

void shift(Request& request, Nanoseconds offset) {
  request.begin += offset;
  request.end += offset;
}

void shift(Pair& pair, Nanoseconds offset) {
  pair.baseline.start += offset;
  pair.experiment.start += offset;
}

void shift(Phase& /*phase*/, Nanoseconds /*offset*/) {}

template <class T, class Renumber>
void append_events(std::vector<T>& into, const std::vector<T>& from, Nanoseconds offset, Renumber renumber) {
  for (const T& event : from) {
    T& copy = into.emplace_back(event);
    shift(copy, offset);
    renumber(copy);
  }
}

void for_each_event_list(Profile& profile, auto visit) {
  visit(profile.samples);
  visit(profile.wakes);
  visit(profile.critical);
  visit(profile.usage);
  visit(profile.progress);
  visit(profile.requests);
  visit(profile.pairs);
  visit(profile.checks);
  visit(profile.phases);
}

}  // namespace

void clear_events(Profile& profile) {
  for_each_event_list(profile, [](auto& events) { events.clear(); });
}

void shift_events(Profile& profile, Nanoseconds offset) {
  for_each_event_list(profile, [&](auto& events) {
    for (auto& event : events) shift(event, offset);
  });
}

Transfer::Transfer(Profile& into) : into_(into) {
  for (ThreadId id = 0; id < into.threads.size(); ++id) {
    const Thread& known = into.threads[id];
    earlier_threads_[{known.pid, known.tid, known.name, known.process}] = id;
  }
  for (ProcessId id = 0; id < into.processes.size(); ++id) earlier_processes_.emplace(into.processes[id].pid, id);
  for (TargetId id = 0; id < into.targets.size(); ++id) targets_[{into.targets[id].kind, into.targets[id].name}] = id;
}

void Transfer::copy_events(const Profile& from, Nanoseconds offset) {
  copy_tables(from);
  const auto renumber_place = [&](auto& place) {
    place.thread = thread(from, place.thread);
    place.stack = stack(from, place.stack);
  };
  append_events(into_.samples, from.samples, offset, [&](Sample& sample) {
    renumber_place(sample);
    if (sample.cause) renumber_place(*sample.cause);
  });
  append_events(into_.critical, from.critical, offset, renumber_place);
  append_events(into_.wakes, from.wakes, offset, [&](Wake& wake) {
    renumber_place(wake);
    wake.waker = has_waker(wake.release) ? thread(from, wake.waker) : wake.thread;
  });
  append_events(into_.usage, from.usage, offset, [&](Usage& usage) { usage.thread = thread(from, usage.thread); });
  append_events(into_.progress, from.progress, offset, [&](Progress& step) { step.point = points_[step.point]; });
  append_events(into_.requests, from.requests, offset, [&](Request& request) {
    request.point = points_[request.point];
    request.begin_thread = thread(from, request.begin_thread);
    request.end_thread = thread(from, request.end_thread);
  });
  append_events(into_.phases, from.phases, offset, [&](Phase& phase) { phase.target = target(from, phase.target); });
  const auto renumber_pair = [&](Pair& pair) {
    pair.target = target(from, pair.target);
    for (Window* window : {&pair.baseline, &pair.experiment}) {
      for (Reading& reading : window->readings) reading.point = points_[reading.point];
    }
  };
  append_events(into_.pairs, from.pairs, offset, renumber_pair);
  append_events(into_.checks, from.checks, offset, renumber_pair);
}

void Transfer::copy_targets(const Profile& from) {
  for (TargetId id = 0; id < from.targets.size(); ++id) target(from, id);
}

void Transfer::copy_tables(const Profile& from) {
  for (const ModuleInfo& module : from.modules) {
    find_or_add(into_.modules, module, [](auto& a, auto& b) { return a.path == b.path && a.build_id == b.build_id; });
  }
  for (const Warning& warning : from.warnings) find_or_add(into_.warnings, warning, std::equal_to<>());
  while (points_.size() < from.points.size()) {
    points_.push_back(find_or_add(into_.points, from.points[points_.size()],
                                  [](auto& a, auto& b) { return a.name == b.name && a.kind == b.kind; }));
  }
  for (const auto& [theirs, ours] : threads_) into_.threads[ours].name = from.threads[theirs].name;
  for (const auto& [theirs, ours] : processes_) into_.processes[ours] = from.processes[theirs];
}

ThreadId Transfer::thread(const Profile& from, ThreadId id) {
  const auto [entry, is_new] = threads_.try_emplace(id, into_.threads.size());
  if (!is_new) return entry->second;
  Thread theirs = from.threads[id];
  if (theirs.process) theirs.process = process(from, *theirs.process);
  if (const auto earlier = earlier_threads_.extract({theirs.pid, theirs.tid, theirs.name, theirs.process})) {
    entry->second = earlier.mapped();
  } else {
    into_.threads.push_back(theirs);
  }
  return entry->second;
}

ProcessId Transfer::process(const Profile& from, ProcessId id) {
  const auto [entry, is_new] = processes_.try_emplace(id, into_.processes.size());
  if (!is_new) return entry->second;
  const Process& theirs = from.processes[id];
  for (auto [earlier, end] = earlier_processes_.equal_range(theirs.pid); earlier != end; ++earlier) {
    if (goes_on_as(into_.processes[earlier->second], theirs)) return entry->second = earlier->second;
  }
  into_.processes.push_back(theirs);
  return entry->second;
}

StackId Transfer::stack(const Profile& from, StackId id) {
  const auto [entry, is_new] = stacks_.try_emplace(id);
  if (!is_new) return entry->second;
  Stack frames = from.stacks.stack(id);
  for (FrameId& frame : frames) {
    const auto [ours, is_new_frame] = frames_.try_emplace(frame);
    if (is_new_frame) ours->second = into_.stacks.intern(from.stacks.frame(frame));
    frame = ours->second;
  }
  return entry->second = into_.stacks.intern(frames);
}

TargetId Transfer::target(const Profile& from, TargetId id) {
  const Target& theirs = from.targets[id];
  const auto [entry, is_new] = targets_.try_emplace({theirs.kind, theirs.name}, into_.targets.size());
  if (is_new) into_.targets.push_back(theirs);
  return entry->second;
}

}  // namespace causal::profile
