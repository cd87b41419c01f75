/* What a guard keeps of its export info. */
#ifndef GK_GUARDS_EXPORT_H
#define GK_GUARDS_EXPORT_H

#include <guardkit/export.h>

typedef struct gk_export_record gk_export_record;

/* `record` may be NULL. */
void gk_export_record_destroy(gk_runtime *runtime, gk_export_record *record);

#endif
