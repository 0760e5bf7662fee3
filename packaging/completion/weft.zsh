#compdef weft
# Completes the weft command in zsh.

local -a offers
offers=(${(f)"$(${~words[1]} complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (( $#offers )); then
  offers=("${(@)${(@)offers%$'\t'}/$'\t'/:}")
  _describe weft offers
else
  _files
fi
