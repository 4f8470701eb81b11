#pragma once

#include "commands/top.h"

namespace causal::cli {

/// The terminal's other screen, with keys read as they are pressed. The terminal is put back as it was when this is
/// destroyed, when we are suspended, and when a signal kills us. One may exist at a time.
class FullScreen final : public commands::TopDisplay {
 public:
  FullScreen();
  FullScreen(const FullScreen&) = delete;
  FullScreen& operator=(const FullScreen&) = delete;
  ~FullScreen() override;

  [[nodiscard]] Shape shape() const override;
  bool show(const std::string& frame) override;
  std::optional<char> read_key(Nanoseconds longest) override;

 private:
  bool has_input_ = true;
};

}  // namespace causal::cli
