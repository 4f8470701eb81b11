#include "report/markup.h"

#include "report/terminal_text.h"

namespace causal {

std::string escape_markup(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&':
        result += "&amp;";
        break;
      case '<':
        result += "&lt;";
        break;
      case '>':
        result += "&gt;";
        break;
      case '"':
        result += "&quot;";
        break;
      case '\'':
        result += "&#39;";
        break;
      default:
        result += letter;
    }
  }
  return result;
}

std::string script_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&':
        result += "\\u0026";
        break;
      case '<':
        result += "\\u003c";
        break;
      case '>':
        result += "\\u003e";
        break;
      case '"':
        result += "\\\"";
        break;
      case '\\':
        result += "\\\\";
        break;
      default:
        result += letter;
    }
  }
  return result + '"';
}

}  // namespace causal
