/* guardkit's version. The build, the Python package and its metadata all take it from here. */
#ifndef GUARDKIT_VERSION_H
#define GUARDKIT_VERSION_H

#include <guardkit/error.h>

#define GK_VERSION_MAJOR 0
#define GK_VERSION_MINOR 2
#define GK_VERSION_PATCH 0

/* For comparing, as in `#if GK_VERSION_NUMBER >= GK_MAKE_VERSION(0, 2, 0)`. */
#define GK_MAKE_VERSION(major, minor, patch) ((major)*1000000 + (minor)*1000 + (patch))
#define GK_VERSION_NUMBER GK_MAKE_VERSION(GK_VERSION_MAJOR, GK_VERSION_MINOR, GK_VERSION_PATCH)

/* As text, such as "1.2.3". */
#define GK_VERSION_STRING GK_SPELL_VERSION(GK_VERSION_MAJOR, GK_VERSION_MINOR, GK_VERSION_PATCH)
#define GK_SPELL_VERSION(major, minor, patch) GK_SPELL_NUMBERS(major, minor, patch)
#define GK_SPELL_NUMBERS(major, minor, patch) #major "." #minor "." #patch

GK_BEGIN_DECLS

/* GK_VERSION_STRING and GK_VERSION_NUMBER of the library that is running, which may be later than
 * the headers that a program was compiled with. The text is static. */
GK_API const char *gk_version(void);
GK_API int gk_version_number(void);

GK_END_DECLS

#endif
