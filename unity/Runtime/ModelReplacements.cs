using System;
using System.Linq;
using UnityEngine;

namespace Orogen.Levels
{
    /// <summary>The user's prefabs, which the next build places instead of the export's models.</summary>
    [DisallowMultipleComponent, AddComponentMenu("")]
    internal sealed class ModelReplacements : MonoBehaviour
    {
        [Serializable]
        internal sealed class Replacement
        {
            [Tooltip("A kind, such as gate, or one of its models, such as gate_1.")]
            public string model = "";

            [Tooltip("It should face along Z, with its foot at the origin.")]
            public GameObject prefab = null;
        }

        [Tooltip("Build the level again to apply them.")]
        public Replacement[] replacements = { };

        public GameObject For(string model) =>
            replacements.FirstOrDefault(each => each.model.Trim() == model && each.prefab != null)?.prefab;
    }
}
