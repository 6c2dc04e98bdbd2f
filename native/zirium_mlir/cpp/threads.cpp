// An LLVM thread pool that hands its tasks to Rust.
#include "shim.h"

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/ThreadPool.h"

using namespace zirium;

namespace {

using Task = llvm::unique_function<void()>;
using Group = llvm::ThreadPoolTaskGroup;

struct Work {
  Task *task;
  Group *group;
};

struct Pool final : llvm::ThreadPoolInterface {
  Pool(Closure<Work> enqueue, Closure<Group *> finish, unsigned size)
      : enqueue(enqueue), finish(finish), size(size) {}

  void asyncEnqueue(Task task, Group *group) override {
    enqueue({new Task(std::move(task)), group});
  }
  void wait() override { finish(nullptr); }
  void wait(Group &group) override { finish(&group); }
  unsigned getMaxConcurrency() const override { return size; }

  Owned<Work> enqueue;
  Owned<Group *> finish;
  unsigned size;
};

} // namespace

extern "C" {

Pool *zirium_pool_create(Closure<Work> enqueue, Closure<Group *> finish,
                         unsigned size) {
  return new Pool(enqueue, finish, size);
}

void zirium_pool_attach(Pool *pool, mlir::MLIRContext *context) {
  context->setThreadPool(*pool);
}

void zirium_task_run(Task *task) { (*std::unique_ptr<Task>(task))(); }
}
