# Completes causal's commands and options from its own help.
_causal() {
  local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=${COMP_WORDS[1]} choices=
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
  elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
    [[ $previous == -- && $word != */* ]] && choices=$(compgen -c -- "$word")
  else
    case $command:$previous in
      *:--view) choices='cpu wall offcpu alloc' ;;
      export:--format) choices='folded pprof coz csv trace' ;;
      diff:--format) choices='table folded svg' ;;
      run:--clock) choices='real virtual' ;;
      run:--waits) choices='disk network sleep' ;;
      *) [[ $word == -* ]] && choices=$("$program" "$command" --help 2>/dev/null | grep -oP '^  (-. \[ )?\K--[a-z-]+') ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _causal causal
