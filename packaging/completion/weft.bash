# Completes the weft command in bash. Where the command offers nothing, bash offers files.
# shellcheck shell=bash

_weft() {
  mapfile -t COMPREPLY < <("${1/#\~/$HOME}" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f 1)
}

complete -o default -F _weft weft
