/* The `cpu` backend. See docs/cpu.md. */
#include <string.h>

#include "backends/cpu/schedule.h"
#include "backends/cpu/vector/streaming.h"
#include "backends/cpu/weights.h"
#include "backends/host.h"
#include "backends/registry.h"
#include "base/thread_pool.h"

enum { MOST_THREADS = 128, MOST_SETTING = 1 << 20, USUAL_TASK_COST = 60000 };

/* The best found on a Zen 2. Nothing has been timed on Arm, which is left to its hardware. */
enum { USUAL_STREAMS = 4, USUAL_PREFETCH_BYTES = 768 };

/* Within a family, each includes those before it. */
static const struct instruction_set {
  const char *name;
  lc_features needs;
  lc_features allows;
} instruction_sets[] = {
    {"portable", 0, 0},
    {"avx2", LC_FEATURE_AVX2, LC_FEATURE_AVX2},
    {"avx_vnni", LC_FEATURE_AVX_VNNI, LC_FEATURE_AVX2 | LC_FEATURE_AVX_VNNI},
    {"avx512", LC_FEATURE_AVX512,
     LC_FEATURE_AVX2 | LC_FEATURE_AVX512 | LC_FEATURE_AVX512_VNNI | LC_FEATURE_AVX512_VBMI |
         LC_FEATURE_AVX512_BF16},
    {"neon", LC_FEATURE_NEON, LC_FEATURE_NEON},
    {"dotprod", LC_FEATURE_DOTPROD, LC_FEATURE_NEON | LC_FEATURE_FP16 | LC_FEATURE_DOTPROD},
    {"i8mm", LC_FEATURE_I8MM,
     LC_FEATURE_NEON | LC_FEATURE_FP16 | LC_FEATURE_DOTPROD | LC_FEATURE_I8MM},
};

static locum_status cap_features(const char *isa, lc_features *features, locum_error *error) {
  if (!isa || !*isa) return LOCUM_OK;
  for (int i = 0; i < LC_COUNT(instruction_sets); i++) {
    if (strcmp(isa, instruction_sets[i].name) != 0) continue;
    *features &= instruction_sets[i].allows | LC_FEATURE_ONE_MULTIPLIER;
    return LOCUM_OK;
  }
  return LC_FAIL(
      error, LOCUM_BAD_ARGUMENT,
      "the setting isa is \"%s\", which is none of portable, avx2, avx_vnni, avx512, neon, "
      "dotprod and i8mm",
      isa);
}

static const char *name_of(lc_features features) {
  int best = LC_COUNT(instruction_sets) - 1;
  while (instruction_sets[best].needs & ~features) best--;
  return instruction_sets[best].name;
}

/* `value` starts as the default. */
static locum_status read_setting(const locum_host *host, const char *key, int least, int *value,
                                 locum_error *error) {
  const long given = lc_host_int(host, key, *value);
  if (given < least || given > MOST_SETTING) {
    return LC_FAIL(error, LOCUM_BAD_ARGUMENT, "the setting %s is %ld, not from %d to %d", key,
                   given, least, MOST_SETTING);
  }
  *value = (int)given;
  return LOCUM_OK;
}

static locum_status cpu_open(locum_host *host, void **self, locum_error *error) {
  lc_cpu settings = {.host = host, .features = lc_cpu_features(), .task_cost = USUAL_TASK_COST};
  settings.streams = LC_BUILDS_X86 ? USUAL_STREAMS : 1;
  settings.prefetch_bytes = LC_BUILDS_X86 ? USUAL_PREFETCH_BYTES : 0;
  int cache_kib = (int)(lc_cpu_cache_bytes() / 1024);
  LC_TRY(cap_features(locum_host_setting(host, "isa"), &settings.features, error));
  LC_TRY(read_setting(host, "cache_kib", 1, &cache_kib, error));
  LC_TRY(read_setting(host, "prefetch_bytes", 0, &settings.prefetch_bytes, error));
  LC_TRY(read_setting(host, "task_cost", 1, &settings.task_cost, error));
  LC_TRY(read_setting(host, "strip_rows", 0, &settings.strip_rows, error));
  LC_TRY(read_setting(host, "streams", 1, &settings.streams, error));
  settings.streams = LC_MIN(settings.streams, LC_MOST_STREAMS);

  settings.cache_bytes = (size_t)cache_kib * 1024;
  lc_cpu *cpu = lc_alloc(host->heap, 1, sizeof *cpu);
  if (!cpu) return lc_out_of_memory(host->heap, error);
  *cpu = settings;
  locum_host_set_driver(host, "%s", name_of(cpu->features));
  *self = cpu;
  return LOCUM_OK;
}

static locum_status cpu_claim(void *self, const locum_graph *graph, locum_claims *claims,
                              locum_error *error) {
  (void)self;
  (void)error;
  for (int i = 0; i < graph->node_count; i++) {
    if (locum_claims_offered(claims, i)) locum_claims_take(claims, i);
  }
  return LOCUM_OK;
}

static locum_status cpu_compile(void *self, locum_region *region, void **program,
                                locum_error *error) {
  lc_cpu *cpu = self;
  /* Threads start only now, since a delegate may have left nothing for them. */
  if (!cpu->pool) {
    const int threads = LC_MIN(locum_host_threads(cpu->host), MOST_THREADS);
    LC_TRY(lc_thread_pool_create(threads, cpu->host->heap, &cpu->pool, error));
    cpu->threads = lc_thread_pool_size(cpu->pool);
  }
  lc_cpu_program *compiled;
  LC_TRY(lc_cpu_compile(cpu, region, &compiled, error));
  *program = compiled;
  return LOCUM_OK;
}

static locum_status cpu_run(void *program, locum_region *region, locum_error *error) {
  const lc_cpu_program *compiled = program;
  const locum_status status = lc_cpu_run(compiled, region, error);
  lc_cpu_drop_unused_weights(compiled->cpu);
  return status;
}

static void cpu_release(void *program) {
  const lc_cpu_program *compiled = program;
  lc_cpu_end_leases(compiled->cpu, compiled->leases);
}

static void cpu_close(void *self) {
  lc_cpu *cpu = self;
  lc_thread_pool_destroy(cpu->pool);
  lc_cpu_free_weights(cpu);
  lc_free(cpu);
}

const locum_backend lc_backend_cpu = {
    .size = sizeof(locum_backend),
    .name = "cpu",
    .open = cpu_open,
    .claim = cpu_claim,
    .compile = cpu_compile,
    .run = cpu_run,
    .release = cpu_release,
    .close = cpu_close,
};
