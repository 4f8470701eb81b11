// Every tuned number of a virtual speedup, each with its reason.
#pragma once

#include "libcausal/protocol/time.h"

namespace causal::speedup {

using protocol::kMicrosecond;
using protocol::kMillisecond;
using protocol::kNever;
using protocol::Nanos;
using protocol::times;

/// No thread loses its core and gets it back sooner, so a shorter time needs no reading of the CPU clock.
constexpr Nanos kShortestAbsence = 4 * kMicrosecond;
/// That reading is a system call, which only a pause can hide. With no pauses, it must be rare enough to cost nothing.
constexpr Nanos kShortestPlainAbsence = 100 * kMicrosecond;

/// The target gets this much room for the time that our wrappers take in it.
constexpr double kLeastDilation = 1.08;

/// A wake, or a timer, that is later than this has waited for some other program to leave the core.
constexpr Nanos kLongestWake = 250 * kMicrosecond;
/// A sleep ends about this late, so the end of a pause is spent awake.
constexpr Nanos kSleepOvershoot = 80 * kMicrosecond;
/// A pause looks up this often, in case its window has ended.
constexpr Nanos kLongestPause = 5 * kMillisecond;

/// An event loop's timer may be a heartbeat, and cannot be called back, so it is never later than this.
constexpr Nanos kLatestTimer = 250 * kMillisecond;
/// In samples: enough to smooth them out, and few enough that one window's error is not the next one's.
constexpr float kShareMemory = 24;
/// Segments are told apart by length only above this, since the tick that samples one makes it longer too.
constexpr Nanos kShortestLengthClass = 256 * kMicrosecond;
/// Beside a call this long, unwinding its stack costs little.
constexpr Nanos kCallWorthUnwinding = 200 * kMicrosecond;

/// Of calls that wait for nobody, such as those to a free mutex. Each costs about 100 ns.
constexpr int kCheapCallsPerMillisecond = 250;
/// After too many of them, a thread runs this long before they are tried again.
constexpr Nanos kTimeWithoutCheapCalls = 128 * kMillisecond;

/// With no pace, a timed call stands for this many at most, on average. A place that slows down is then soon noticed.
constexpr Nanos kMostCallsForOne = 64;

/// A thread runs at least this long between fine ticks, so that what a tick does to its caches stays a small part.
constexpr Nanos kShortestFinePeriod = 20 * kMicrosecond;
/// Threads seldom meet more often than this in a unit of progress. Where they do, the control windows show it.
constexpr int kFineTicksPerVisit = 32;
/// Beyond this, a tick's cost hardly counts on any machine.
constexpr Nanos kLongestFinePeriod = 250 * kMicrosecond;
/// A long segment is remembered until others from its place have taken this many times as long.
constexpr Nanos kLengthMemory = 64;
/// Of the time from a place, for its segments to be worth fine ticks.
constexpr float kLeastLongShare = 0.125F;
/// Room for the cost of fine ticks, over its mean.
constexpr double kFineTickHeadroom = 1.25;

}  // namespace causal::speedup
