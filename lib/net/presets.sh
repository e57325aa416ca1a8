# Presets: named sets of hosts. Each is services/presets/NAME or a harness's services/harness/NAME/hosts,
# with one rule a line, but for apt and npm, which stand for the mirrors in the image's manifest.
# There, npm's include yarn's registry.

use settings/harness-folders settings/read image/store vm/disk-record

# The names of the files that call for each preset.
declare -gA PRESET_OF_FILE=(
	[package.json]=npm
	[pyproject.toml]=pypi [requirements.txt]=pypi [setup.py]=pypi [Pipfile]=pypi [uv.lock]=pypi
	[Cargo.toml]=cargo
	[go.mod]=go
	[pom.xml]=maven [build.gradle]=maven [build.gradle.kts]=maven [build.sbt]=maven
	[.github]=github
	['.tool-versions']=mise [.nvmrc]=mise ['.node-version']=mise [mise.toml]=mise [.mise.toml]=mise
	[Dockerfile]=docker [Containerfile]=docker [compose.yaml]=docker [compose.yml]=docker
	['docker-compose.yaml']=docker ['docker-compose.yml']=docker
)
# Why anyone can receive data at a preset's hosts. One that only serves downloads has an empty entry.
declare -gA PRESET_WAYS_OUT=(
	[apt]='' [cargo]='' [mise]='' [pypi]=''
	[docker]='anyone can have an image pushed to their account on Docker Hub'
	[github]='anyone can have a push or a gist sent to their account on GitHub'
	[go]="large modules come from Google Cloud Storage, where anyone can have files uploaded to their bucket"
	[maven]="anyone can have a plugin published to their account on Gradle's portal"
	[npm]='anyone can have a package published to their account on a public registry'
	[vscode]='anyone can have an extension published to their account on the marketplace'
)
PRESET_SEARCH_DEPTH=3
PRESET_SEARCH_SECONDS=3

preset_is_mirror() {
	[[ $1 == apt || $1 == npm ]]
}

# preset_warning NAME: one line if anyone can receive data at its hosts, as at every harness's; else nothing.
preset_warning() {
	local reason=${PRESET_WAYS_OUT[$1]-anyone can have data sent to their account there}
	[[ -z $reason ]] || printf 'preset:%s is a way out for all that the box can read: %s\n' "$1" "$reason"
}

# preset_warn RULE...: warns of each such preset among them.
preset_warn() {
	local rule warning
	for rule; do
		[[ $rule == preset:* ]] || continue
		warning=$(preset_warning "${rule#preset:}")
		[[ -z $warning ]] || warn "$warning"
	done
}

# preset_hosts ARRAY NAME
preset_hosts() {
	local -n preset_rules=$1
	local preset_file preset_line
	preset_rules=()
	if preset_is_mirror "$2"; then
		mapfile -t preset_rules < <(preset_mirrors "$2" | cut -f 2)
		return
	fi
	for preset_file in "$AIBOX_ROOT/services/presets/$2" "${HARNESS_FOLDER[$2]-/nonexistent}/hosts"; do
		[[ -f $preset_file ]] || continue
		while read -r preset_line _ || [[ -n $preset_line ]]; do
			[[ -z $preset_line || $preset_line == '#'* ]] || preset_rules+=("$preset_line")
		done <"$preset_file"
	done
}

# preset_find_image VARIABLE: the box's image, or the one that it will be made from. Fails if there is none.
preset_find_image() {
	local preset_image
	if disk_has_record; then preset_image=$(disk_image) || exit; else preset_image=$(image_newest "${CONFIG[distro]}") || return; fi
	printf -v "$1" '%s' "$preset_image"
}

# preset_first_mirror apt|npm: its address without a login, or nothing. Only one that the user's own host chose counts.
preset_first_mirror() {
	local image
	preset_find_image image || return 0
	jq -r --arg tool "$1" '.mirrors[$tool][0] // empty | sub("//[^/]*@"; "//")' "$IMAGES_DIR/$image/manifest.json" || true
}

# preset_mirrors apt|npm: "KIND HOST" lines, from that image. A company's
# mirror is often on its own network, so KIND is private, but for a mirror that only an imported image vouches for.
preset_mirrors() {
	local image
	preset_find_image image || return 0
	jq -r --arg tool "$1" 'def hosts: [.[$tool][]? | capture("^https?://([^/]*@)?(?<host>[^/?#\\s]+)").host] | unique[];
		"private\t\(.mirrors | hosts)", "allow\t\(.imported.public | hosts)"' \
		"$IMAGES_DIR/$image/manifest.json" 2>/dev/null || warn "preset:$1 allows nothing, since the manifest of image $image cannot be read"
}

# presets_for_folder FOLDER: "PRESET FILE" lines. The guest may have written the folder, so only
# names are read, no link in it is followed, and all that is printed comes from the table above.
presets_for_folder() {
	local name tests=()
	local -A found=()
	for name in "${!PRESET_OF_FILE[@]}"; do tests+=(-o -name "$name"); done
	while read -r name; do
		found[${PRESET_OF_FILE[$name]}]=$name
	done < <(timeout "$PRESET_SEARCH_SECONDS" find -H "$1" -mindepth 1 -maxdepth "$PRESET_SEARCH_DEPTH" \
		\( "${tests[@]:1}" \) -printf '%f\n' -prune -o \
		\( -name '.*' -o -name node_modules -o -name vendor -o -name target \) -prune 2>/dev/null | sort -ru)
	for name in "${!found[@]}"; do printf '%s\t%s\n' "$name" "${found[$name]}"; done | sort
}
