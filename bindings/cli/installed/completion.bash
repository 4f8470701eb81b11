# Completes causal's commands and options from its own help.
_causal() {
  local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=${COMP_WORDS[1]} choices=
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
  elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
    [[ $previous == -- && $word != */* ]] && choices=$(compgen -c -- "$word")
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null | grep -oP '^  (-. \[ )?\K--[a-z-]+')
  else
    choices=$("$program" "$command" --help 2>/dev/null | grep -oP "^  \Q$previous\E \K[a-z]+(\|[a-z]+)+" | tr '|' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _causal causal
