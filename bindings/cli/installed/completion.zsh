#compdef causal
# Completes causal's commands and options from its own help.
if ((CURRENT == 2)); then
  compadd -- $($words[1] --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
elif [[ $PREFIX == -* ]]; then
  compadd -- $($words[1] $words[2] --help 2>/dev/null | grep -oP '^  (-. \[ )?\K--[a-z-]+')
else
  _files
fi
