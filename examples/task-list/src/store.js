exports.createStore = () => {
  const notes = [];
  return {
    add: (text) => notes.push({ id: notes.length + 1, text }),
    all: () => notes,
  };
};
