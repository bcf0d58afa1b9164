/* What an audit must know of a cluster's configuration. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef enum { PLUGIN_UNSTATED, PLUGIN_OFF, PLUGIN_ON } Plugin;

typedef struct {
    int64_t sample_s; /* never 0: see sampling_off */
    bool sample_stated;
    bool sampling_off;
    int64_t kill_wait_s, unkillable_s;
    int64_t overtime_s; /* how long past its limit a job may be open */
    int64_t max_watts;  /* of one node */
    Plugin gather, energy, prolog;
    bool energy_of_gpus; /* acct_gather_energy/gpu */
    bool stepmgr;
    bool steps_unstored;
    int64_t max_step_records; /* 0 for no limit */
} Site;

/* The most that one node, or a set of them, could give. 0 where it is not known. */
typedef struct {
    uint64_t cpus;
    uint64_t memory; /* bytes, of the largest node */
} Capacity;
