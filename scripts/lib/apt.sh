# SPDX-License-Identifier: MIT
# shellcheck shell=bash
#
# Debian's packages for the guest, and source packages, through a private apt state.
# It uses the host's own mirrors, changes none of its settings and needs no privilege.

# shellcheck source=/dev/null
HOST_SUITE=$(. /etc/os-release && echo "${VERSION_CODENAME:-}")
# A program that the host's cross compiler builds needs a C library as new as the host's, so the
# guest follows the host's release. A component that needs another suite sets this.
APT_SUITE=$HOST_SUITE
APT_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg
# Debian removes superseded packages, so an old index names missing files.
APT_INDEX_MINUTES=360

apt_die() {
	die "$1; apt needs a Debian mirror that has $APT_SUITE and its security updates"
}

apt_state() {
	echo "$CACHE/apt-$ARCHITECTURE-$APT_SUITE"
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
		-o Dir::Etc::preferences="$state/preferences" \
		-o Dir::Etc::preferencesparts="$state/empty" \
		-o Acquire::GzipIndexes=false -o Acquire::Retries=3 \
		-o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=true "$@" || {
		# The index may be to blame, so the next attempt fetches it again.
		[ "$tool" != apt-get ] || rm -f "$state/updated"
		return 1
	}
}

# The host's mirrors, as "URI SUITE", for the release of APT_SUITE. A minimal system does not list
# the security suite, which has Debian 12's Linux 6.12; a mirror keeps it beside the main one.
apt_list_mirrors() {
	# shellcheck disable=SC2016 # apt expands these fields
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' | sort -u |
		awk -v host="$HOST_SUITE" -v suite="$APT_SUITE" -v release="${APT_SUITE%-backports}" '
			$2 == host { main = $1 }
			$2 == host "-security" { security = $1 }
			END {
				if (!main)
					exit
				print main, release
				if (suite != release)
					print main, suite
				if (security)
					print security, release "-security"
				else if (sub("/*$", "-security/", main))
					print main, release "-security", "guessed"
			}'
}

apt_list_sources() {
	local uri suite

	while read -r uri suite _; do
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
	# Without this, apt takes a backport only when it is asked for by version.
	printf '%s\n' 'Package: *' 'Pin: release n=*-backports' 'Pin-Priority: 500' >"$state/preferences"
	mirrors=$(apt_list_mirrors)
	[ -n "$mirrors" ] || die "apt has no mirror of $HOST_SUITE: this needs a Debian 12 or 13 host"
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

# apt_matching REGEX: the packages with such a name, the highest version last.
apt_matching() {
	apt_run apt-cache pkgnames | sed -En "/^($1)\$/p" | sort -V
}

# apt_newest REGEX
apt_newest() {
	apt_matching "$1" | tail -n 1 | grep . || {
		rm -f "$(apt_state)/updated"
		apt_die "no package matches $1"
	}
}
