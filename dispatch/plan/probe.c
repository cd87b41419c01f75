#include "dispatch/plan/probe.h"

/* Add `load` and its ancestors. False once `*budget`, in ops, is spent. */
static bool add_path(gk_probe *probe, const gk_program *program, uint32_t load, uint32_t *budget) {
    for (; load != GK_NO_OP; load = program->origins[load].parent) {
        uint32_t cost = program->origins[load].gate_end - load;
        if (probe->load_count == GK_PROBE_MAX_LOADS || cost > *budget) {
            return false;
        }
        *budget -= cost;
        probe->loads[probe->load_count++] = load;
    }
    return true;
}

static bool aim(gk_probe *probe, const gk_program *program, uint32_t failed) {
    /* The budget also keeps what the probe loads within the room that a run has for it. */
    uint32_t budget = program->op_count / GK_PROBE_SHORTCUT_RATIO;
    bool reached = true;
    *probe = (gk_probe){.chances = GK_PROBE_CHANCES, .target = failed};
    budget = budget < program->load_count ? budget : program->load_count;
    if (failed < program->op_count) {
        bool is_load = gk_op_is_load(&program->ops[failed]);
        reached =
            add_path(probe, program, is_load ? failed : program->origins[failed].parent, &budget);
    } else {
        const gk_relation_op *relation = &program->relations[failed - program->op_count];
        const uint32_t *loads = gk_relation_loads(program, relation);
        for (uint32_t i = 0; reached && i < relation->count; i++) {
            reached = add_path(probe, program, loads[i], &budget);
        }
    }
    return reached;
}

static void lay_trail(gk_probes *probes, const gk_run *run) {
    const gk_probe *first = &probes->items[0];
    probes->trail.count = 0;
    for (uint32_t i = first->load_count; i-- > 0;) {
        const gk_op_origin *origin = &run->program->origins[first->loads[i]];
        gk_trail_add(&probes->trail, origin, sizeof *origin);
        for (uint32_t op = first->loads[i]; op < origin->gate_end; op++) {
            gk_trail_add_op(&probes->trail, run, op);
        }
    }
}

void gk_probes_aim(gk_probes *probes, const gk_run *run) {
    gk_probe probe;
    if (aim(&probe, run->program, run->failed)) {
        probes->count += probes->count < GK_MAX_PROBES;
        memmove(probes->items + 1, probes->items, (probes->count - 1) * sizeof probe);
        probes->items[0] = probe;
        lay_trail(probes, run);
    }
}

static bool misses(gk_probe *probe, gk_run *run) {
    const gk_program *program = run->program;
    uint64_t effects = *run->effects;
    gk_verdict verdict = GK_PASS;
    /* An error is ignored: the whole run may miss before it gets this far, or else will report it.
     */
    for (uint32_t i = probe->load_count; verdict == GK_PASS && i-- > 0;) {
        uint32_t load = probe->loads[i];
        verdict = gk_run_ops(run, load, program->origins[load].gate_end, NULL);
    }
    if (verdict == GK_PASS && probe->target >= program->op_count) {
        uint32_t relation = probe->target - program->op_count;
        verdict = gk_run_relations(run, relation, relation + 1, NULL);
    }
    gk_run_release(run);
    if (verdict == GK_MISS) {
        probe->chances = GK_PROBE_CHANCES;
        return true;
    }
    /* Code with side effects is slow, and would run twice on every hit. */
    bool had_effects = run->effects != &run->callbacks && *run->effects != effects;
    probe->chances = had_effects ? 0 : probe->chances - 1;
    return false;
}

bool gk_probes_miss(gk_probes *probes, gk_run *run) {
    gk_trail_prefetch(&probes->trail);
    for (uint32_t i = 0; i < probes->count;) {
        gk_probe *probe = &probes->items[i];
        if (misses(probe, run)) {
            return true;
        }
        if (probe->chances) {
            i++;
            continue;
        }
        memmove(probe, probe + 1, (--probes->count - i) * sizeof *probe);
        if (i == 0 && probes->count) {
            lay_trail(probes, run);
        }
    }
    return false;
}
