#compdef causal
# Completes causal's commands and options from its own help.
local choices
if ((CURRENT == 2)); then
  compadd -- $($words[1] --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
elif [[ $PREFIX == -* ]]; then
  compadd -- $($words[1] $words[2] --help 2>/dev/null | grep -oP '^  (-. \[ )?\K--[a-z-]+')
elif choices=$($words[1] $words[2] --help 2>/dev/null | grep -oP "^  \Q$words[CURRENT-1]\E \K[a-z]+(\|[a-z]+)+"); then
  compadd -- ${(s:|:)choices}
else
  _files
fi
