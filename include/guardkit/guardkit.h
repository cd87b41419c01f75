/* The whole API. Its conventions are in error.h. */
#ifndef GUARDKIT_GUARDKIT_H
#define GUARDKIT_GUARDKIT_H

#include <guardkit/builder.h>
#include <guardkit/builtin_guards.h>
#include <guardkit/cache.h>
#include <guardkit/checkpoint.h>
#include <guardkit/checks.h>
#include <guardkit/compile_context.h>
#include <guardkit/compile_id.h>
#include <guardkit/dlpack.h>
#include <guardkit/error.h>
#include <guardkit/export.h>
#include <guardkit/expr.h>
#include <guardkit/fake_detection.h>
#include <guardkit/fake_mode.h>
#include <guardkit/foreign.h>
#include <guardkit/guard.h>
#include <guardkit/guard_set.h>
#include <guardkit/guard_text.h>
#include <guardkit/guards_context.h>
#include <guardkit/message.h>
#include <guardkit/named_state.h>
#include <guardkit/plan.h>
#include <guardkit/replicate.h>
#include <guardkit/report.h>
#include <guardkit/runtime.h>
#include <guardkit/scope.h>
#include <guardkit/shape_guard.h>
#include <guardkit/sharing.h>
#include <guardkit/source.h>
#include <guardkit/storage.h>
#include <guardkit/tensor.h>
#include <guardkit/tensor_guards.h>
#include <guardkit/traceback.h>
#include <guardkit/tracing.h>
#include <guardkit/tracing_context.h>
#include <guardkit/value.h>
#include <guardkit/version.h>
#include <guardkit/witness.h>

#endif
