// CHECK: func.func private @first()
func.func private @first()

// -----

// expected-note @+1 {{see existing symbol definition here}}
func.func private @twice()
// expected-error @+1 {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----

// Each part is a module of its own, so a name may come again.
// CHECK-NOT: @twice
// CHECK: func.func private @first(i1)
func.func private @first(i1)
