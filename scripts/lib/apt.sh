# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Debian's packages for the guest, and source packages, through a private apt state.
# It uses the host's own mirrors, changes none of its settings and needs no privilege.

APT_SUITE=bookworm
APT_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
# Debian removes superseded packages, so an old index names missing files.
APT_INDEX_MINUTES=360

apt_die() {
	die "$1; apt needs a mirror of ${APT_LATER_SUITE:-$APT_SUITE and one of $APT_SUITE-security}"
}

# APT_LATER_SUITE, where a recipe sets it, takes the place of APT_SUITE, with an index of its own.
apt_state() {
	echo "$CACHE/apt-$ARCHITECTURE${APT_LATER_SUITE:+-$APT_LATER_SUITE}"
}

# apt_run TOOL ARGUMENT...: apt-get or apt-cache, as in an empty guest.
apt_run() {
	local tool=$1 state

	state=$(apt_state)
	shift
	"$tool" -q -o APT::Architecture="$DEBIAN_ARCH" \
		-o APT::Architectures="$DEBIAN_ARCH,$(dpkg --print-architecture)" \
		-o Dir::State::Lists="$state/lists" \
		-o Dir::State::status="$state/status" \
		-o Dir::Cache="$state/cache" \
		-o Dir::Cache::pkgcache=pkgcache.bin \
		-o Dir::Etc::sourcelist="$state/sources.list" \
		-o Dir::Etc::sourceparts="$state/empty" \
		-o Acquire::GzipIndexes=false -o Acquire::Retries=3 \
		-o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true "$@" || {
		# The index may be to blame, so the next attempt fetches it again.
		[ "$tool" != apt-get ] || rm -f "$state/updated"
		return 1
	}
}

# The host's mirrors, as "URI SUITE". Linux 6.12 is only in the security suite, which a minimal
# system does not list, and which a mirror keeps beside the main one.
apt_list_mirrors() {
	# shellcheck disable=SC2016 # apt expands these fields
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' | sort -u |
		awk -v suite=$APT_SUITE '
			$2 ~ "^" suite "(-updates|-security)?$" { print; uri[$2] = $1 }
			END {
				if (suite in uri && !((suite "-security") in uri)) {
					sub("/*$", "-security/", uri[suite])
					print uri[suite], suite "-security", "guessed"
				}
			}'
}

apt_list_sources() {
	local uri suite

	while read -r uri suite _; do
		if [ -n "${APT_LATER_SUITE:-}" ]; then
			[ "$suite" = $APT_SUITE ] || continue
			suite=$APT_LATER_SUITE
		fi
		echo "deb [signed-by=$APT_KEYRING] $uri $suite main"
		echo "deb-src [signed-by=$APT_KEYRING] $uri $suite main"
	done
}

apt_update() (
	local state mirrors

	state=$(apt_state)
	mkdir -p "$state"/{lists/partial,cache/archives/partial,empty}
	exec 8>"$state/lock"
	flock 8
	[ -z "$(find "$state" -maxdepth 1 -name updated -mmin -$APT_INDEX_MINUTES)" ] || return 0
	rm -f "$state/updated"
	: >"$state/status"
	mirrors=$(apt_list_mirrors)
	[ -n "$mirrors" ] || die "apt has no $APT_SUITE mirror: this needs a Debian 12 host"
	apt_list_sources <<<"$mirrors" >"$state/sources.list"
	if ! apt_run apt-get --error-on=any update; then
		[[ $mirrors = *guessed ]] || return 1
		grep -v 'guessed$' <<<"$mirrors" | apt_list_sources >"$state/sources.list"
		apt_run apt-get --error-on=any update
	fi
	touch "$state/updated"
)

# apt_unpack DIR PACKAGE...: the packages' files, without their dependencies.
apt_unpack() {
	local dir=$1 debs deb

	shift
	debs=$(mktemp -d -p "$WORK")
	(cd "$debs" && apt_run apt-get download "$@") || apt_die "the download failed"
	mkdir -p "$dir"
	for deb in "$debs"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$dir"
	done
	rm -r "$debs"
}

# apt_closure PACKAGE...: the packages and all that they depend on.
apt_closure() {
	apt_run apt-get install --simulate --no-install-recommends "$@" |
		awk '$1 == "Inst" { print $2 }'
}

# apt_newest REGEX: the matching package whose name has the highest version.
apt_newest() {
	apt_run apt-cache pkgnames | grep -Ex "$1" | sort -V | tail -n 1 | grep . || {
		rm -f "$(apt_state)/updated"
		apt_die "no package matches $1"
	}
}
