/* Any bytes as a listing: no crash, and the same jobs and steps from a second scan. */
#include "sacct/listing.h"
#include "target.h"

#include <sys/mman.h>

static void add_job(void *context, const Job *job)
{
    uint64_t *sum = context;
    *sum += job->key + job->id + strlen(job->ref);
    for (const Step *step = job->steps; step < job->steps + job->step_count; step++)
        *sum += (uint64_t)step->id + (uint64_t)step_elapsed(step) + slice_of(step->nodes).len;
}

static void scan_twice(const ListingOptions *options)
{
    const Scope everything = {.kind = SCOPE_WINDOW};
    uint64_t first = 0;
    uint64_t second = 0;
    g_autoptr(Source) source = listing_open(options, NULL);
    if (!source || !source->scan(source, &everything, add_job, &first, NULL))
        return;
    bool read_again = source->scan(source, &everything, add_job, &second, NULL);
    g_assert(read_again && first == second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("listing", 0);
    ssize_t written = write(fd, data, size);
    g_assert(written == (ssize_t)size);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    scan_twice(&(ListingOptions){.path = path});
    scan_twice(&(ListingOptions){.path = path, .fields = "JobID,JobName,State,Elapsed,MaxRSS"});
    close(fd);
    return 0;
}
