/* SPDX-License-Identifier: MIT */
/* Android maps libraries straight from an app's zip archive, and names them `base.apk!/lib/x.so`.
 */
#ifndef INPUT_APK_H
#define INPUT_APK_H

#include "image/image.h"

#define APK_SEPARATOR "!/"

/*
 * Gives @image the contents of the member @name of @apk. *@work counts the bytes that all calls
 * have read, which have a limit.
 */
int apk_extract(struct image *image, const struct image *apk, const char *name, u64 *work,
		struct error *err);

#endif
