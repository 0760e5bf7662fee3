# Completes the weft command in fish.

function __weft_offers
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l typed (commandline --current-token --cut-at-cursor)
    $words[1] complete -- $words[2..] "$typed" 2>/dev/null | string match --regex '.+'
end

complete --command weft --condition '__weft_offers >/dev/null' --no-files --arguments '(__weft_offers)'
