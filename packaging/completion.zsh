#compdef profile-hot-path
# The runner answers with three lines: the paths on offer, the part of the word that is not being
# completed, and the folder where paths start. Then comes a line for each offer, after its kind.

local -a answer offers expl
local runner=${(Q)words[1]} line="${words[1,CURRENT-1]} $QIPREFIX$PREFIX" result=1
answer=("${(@f)$(command ${runner/#\~\//$HOME/} --complete-zsh $line 2>/dev/null)}")
local paths=$answer[1] lead=$answer[2]
local -a folder=($answer[3])
answer=("${(@)answer[4,-1]}")
[[ -z $lead ]] || compset -P 1 ${(b)lead}

offers=(${${(M)answer:#described *}#* })
(($#offers)) && _describe -t described argument offers && result=0
offers=(${${(M)answer:#word *}#* })
(($#offers)) && _wanted values expl value compadd -a offers && result=0
offers=(${${(M)answer:#stem *}#* })
(($#offers)) && _wanted values expl value compadd -S '' -a offers && result=0

case $paths in
files) _files -W folder && result=0 ;;
folders) _files -W folder -/ && result=0 ;;
programs) _command_names -e && result=0 ;;
esac
return result
