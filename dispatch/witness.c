#include "dispatch/witness.h"

void gk_witness_destroy(const gk_runtime *runtime, gk_watches *watches, gk_witness *witness) {
    if (!witness || witness->is_shared) {
        return;
    }
    while (witness->subscriptions) {
        gk_subscription_block *block = witness->subscriptions;
        witness->subscriptions = block->next;
        gk_watches_cancel(watches, block->items, block->count);
        gk_free(runtime, block);
    }
    for (size_t i = 0; i < witness->held_count; i++) {
        gk_value_release(runtime, witness->held[i]);
    }
    gk_free(runtime, witness->held);
    gk_free(runtime, witness->words);
    gk_free(runtime, witness->whole_words);
    gk_free(runtime, witness->holes);
    gk_free(runtime, witness->exports);
    gk_free(runtime, witness->needed);
    gk_free(runtime, witness);
}
