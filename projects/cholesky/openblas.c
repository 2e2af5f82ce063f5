// The steps of tiles.c by OpenBLAS. Its functions are declared here, so that it needs only the library, and no headers.

void dpotrf_(const char* triangle, const int* n, double* a, const int* lda, int* info);
void dtrsm_(const char* side, const char* triangle, const char* form, const char* diagonal, const int* m, const int* n,
            const double* alpha, const double* a, const int* lda, double* b, const int* ldb);
void dsyrk_(const char* triangle, const char* form, const int* n, const int* k, const double* alpha, const double* a,
            const int* lda, const double* beta, double* c, const int* ldc);
void dgemm_(const char* a_form, const char* b_form, const int* m, const int* n, const int* k, const double* alpha,
            const double* a, const int* lda, const double* b, const int* ldb, const double* beta, double* c,
            const int* ldc);
void openblas_set_num_threads(int count);
int openblas_get_num_procs(void);

static const double one = 1, minus_one = -1;

// Tasks run side by side, each on one core. A matrix of a single tile is the baseline, and gets all the cores.
#ifdef ONLY_TILE
__attribute__((constructor)) static void choose_threads(void) {
    openblas_set_num_threads(ONLY_TILE ? openblas_get_num_procs() : 1);
}
#endif

void potrf(int n, double* a) {
    int info = 0;
    dpotrf_("L", &n, a, &n, &info);
}

void trsm(int n, const double* l, double* b) { dtrsm_("R", "L", "T", "N", &n, &n, &one, l, &n, b, &n); }

void syrk(int n, const double* a, double* c) { dsyrk_("L", "N", &n, &n, &minus_one, a, &n, &one, c, &n); }

void gemm(int n, const double* a, const double* b, double* c) {
    dgemm_("N", "T", &n, &n, &n, &minus_one, a, &n, b, &n, &one, c, &n);
}
