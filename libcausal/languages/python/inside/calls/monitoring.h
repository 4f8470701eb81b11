// Counting from 3.12: `sys.monitoring` reports the starts of single code objects, and a watcher hears of new ones.
#pragma once

namespace causal::languages::python::calls::monitoring {

/// Counts what the searches match, now and in code to come. False if other tools have all the places for that.
bool start();
/// For when the searches match nothing any more.
void stop();

}  // namespace causal::languages::python::calls::monitoring
