// The least that a jscodeshift transform could do: parse the files that pass a prefilter, and run one query.
module.exports = (file, { jscodeshift: j }) => {
  if (!file.source.includes("setRequestHandler")) return null;
  j(file.source).find(j.CallExpression, { callee: { property: { name: "setRequestHandler" } } });
  return null;
};
