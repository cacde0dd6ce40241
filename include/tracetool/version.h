/* SPDX-License-Identifier: MIT */
/* The version of tracetool. */
#ifndef TRACETOOL_VERSION_H
#define TRACETOOL_VERSION_H

/* The release. The tool, the library, the module and the packages all take it from this line. */
#define TRACETOOL_VERSION "1.0.0"

#endif
