# shellcheck shell=bash
# Completion of profile-hot-path for bash. The runner answers with a line that says what is on
# offer, and then with a line for each way to replace the word, already quoted.

_profile_hot_path() {
	local answer
	mapfile -t answer < <(
		command "${1/#\~\//$HOME/}" --complete-bash "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null)
	COMPREPLY=("${answer[@]:1}")
	case ${answer[0]:-} in
	stem) compopt -o nospace 2>/dev/null ;;
	programs) mapfile -t COMPREPLY < <(compgen -c -- "$2") ;;
	esac
	return 0
}

complete -F _profile_hot_path profile-hot-path
