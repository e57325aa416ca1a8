# What an agent should know of the hidden names, since the guest's kernel can only say "Operation not permitted".

use settings/read

hide_guest_note() {
	local names
	config_list names hide
	((${#names[@]} > 0)) || return 0
	echo
	echo 'The user hides secrets from you. In the shared folders, a file or folder with one of these names (in any case, but for'
	echo 'those with "!") seems not to exist, and making one fails with "Operation not permitted", also with sudo:'
	echo
	printf '    %s\n' "${names[*]}"
	echo
	echo "Do not look for a way round. If a program needs a value from such a file, ask the user to pass it as a variable:"
	echo "\`$(box_command config add env NAME)\`. If git shows such a file as deleted, do not commit that."
}
