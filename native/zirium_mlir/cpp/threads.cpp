// An LLVM thread pool that hands its tasks to Rust.
#include "shim.h"

#include "llvm/Support/ThreadPool.h"

using namespace zirium;

namespace {

using Task = llvm::unique_function<void()>;
using Group = llvm::ThreadPoolTaskGroup;

struct Pool final : llvm::ThreadPoolInterface {
  Pool(ZiriumEnqueue enqueue, ZiriumFinish finish, unsigned size)
      : enqueue(enqueue), finish(finish), size(size) {}

  void asyncEnqueue(Task task, Group *group) override {
    enqueue(ZiriumTask{new Task(std::move(task))}, ZiriumTaskGroup{group});
  }
  void wait() override { finish(ZiriumTaskGroup{}); }
  void wait(Group &group) override { finish(ZiriumTaskGroup{&group}); }
  unsigned getMaxConcurrency() const override { return size; }

  Owned<ZiriumEnqueue> enqueue;
  Owned<ZiriumFinish> finish;
  unsigned size;
};

} // namespace

extern "C" {

MlirLlvmThreadPool zirium_pool_create(ZiriumEnqueue enqueue,
                                      ZiriumFinish finish, unsigned size) {
  return wrap(new Pool(enqueue, finish, size));
}

void zirium_task_run(ZiriumTask task) {
  (*std::unique_ptr<Task>(static_cast<Task *>(task.ptr)))();
}
}
