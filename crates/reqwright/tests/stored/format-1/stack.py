class Stack:
    def __init__(self, capacity):
        self.capacity = capacity
        self.contents = []

    def push(self, item):
        self.contents.append(item)

    def pop(self):
        return self.contents.pop()
